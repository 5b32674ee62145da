$schema: https://json-schema.org/draft/2020-12/schema
title: A study (docs/configuration.md)
# A description completes the error message "... should be".
type: object
additionalProperties: false
required: [study, datasets]
properties:
  study: {$ref: "#/$defs/name"}
  seed: {$ref: "#/$defs/seed"}
  seeds: {type: array, items: {$ref: "#/$defs/seed"}, uniqueItems: true, minItems: 1}
  datasets:
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/dataset"}
  experiments:
    type: [object, "null"]
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/experiment"}
  papers: {$ref: "#/$defs/strings"}
  targets:
    type: object
    additionalProperties: {$ref: "#/$defs/target"}
  plugins: {$ref: "#/$defs/strings"}
  max_descriptors_per_video: {$ref: "#/$defs/limit"}

$defs:
  name:
    description: a name of letters, digits and _ . + -, in quotes if it looks like a number
    type: string
    pattern: '^\w[\w.+-]{0,99}(?![\s\S])'
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  strings: {type: array, items: {type: string}, uniqueItems: true}
  some: {type: array, items: {type: string}, uniqueItems: true, minItems: 1}
  one_or_some:
    description: a name, or a list of different names
    type: [string, array]
    items: {type: string}
    uniqueItems: true
    minItems: 1
  count: {description: a positive whole number, type: integer, minimum: 1}
  counts: {type: array, items: {$ref: "#/$defs/count"}, uniqueItems: true, minItems: 1}
  pairs:
    type: array
    items: {description: "[pixels, frames]", type: array, items: {$ref: "#/$defs/count"}, minItems: 2, maxItems: 2}
    uniqueItems: true
    minItems: 1
  limit: {description: "a positive whole number, or null", type: [integer, "null"], minimum: 1}
  C: {description: "a positive number such as 100 or 0.01, or cv", type: [number, string], exclusiveMinimum: 0, pattern: "^cv$"}
  vocabulary: {enum: [shared, per_fold]}

  dataset:
    type: object
    additionalProperties: false
    required: [format]
    properties:
      format: {enum: [csv, folders, boris, elan, deepethogram, mixed, demo, hmdb51, ucf101, ucf50, hollywood2, kth, jhmdb, ut-interaction]}
      path: {description: "a path, or a list of different paths", type: [string, array], items: {type: string}, uniqueItems: true, minItems: 1}
      columns:
        type: object
        additionalProperties: false
        properties:
          path: {type: string}
          label: {type: string}
          group: {type: string}
          split: {type: string}
          start: {type: string}
          end: {type: string}
          duration: {type: string}
      ignore_columns: {$ref: "#/$defs/some"}
      ignore: {$ref: "#/$defs/some"}
      group_pattern: {type: string}
      independent: {type: boolean}
      multi_label: {type: boolean}
      boxes: {type: string}
      precomputed: {enum: [idt, dt, stip]}
      mirrors:
        type: object
        additionalProperties:
          type: array
          minItems: 1
          items:
            type: object
            additionalProperties: false
            required: [url]
            properties:
              url: {description: "an http, https or ftp address of a file", type: string, pattern: "^(https?|ftp)://.+/[^/]+$"}
              hash: {description: "sha256: or md5: and the digits", type: string, pattern: "^(sha256|md5):[0-9a-fA-F]+$"}
      subset: {type: boolean}
      allow_cut_off: {type: boolean}
      performers: {type: integer, minimum: 3}
      crop:
        description: "[left, top, width, height]"
        type: array
        prefixItems: [{type: integer, minimum: 0}, {type: integer, minimum: 0}]
        items: {type: integer, minimum: 32}
        minItems: 4
        maxItems: 4
      short_side: {type: [integer, "null"], minimum: 32}
      max_fps: {type: [number, "null"], exclusiveMinimum: 0}
      fps: {type: number, exclusiveMinimum: 0}
      recordings: {type: boolean}
      partial: {type: boolean}
      folds: {type: integer, minimum: 2, maximum: 1000}
      point_events: {description: "seconds, or 0 to skip them", type: number, minimum: 0}
      tiers: {$ref: "#/$defs/some"}
      videos: {type: string}
      observations: {$ref: "#/$defs/some"}
      second_coder: {$ref: "#/$defs/some"}
      second_observations: {$ref: "#/$defs/some"}
      time_offset: {description: a number of seconds, type: number}
      max_descriptors_per_second: {$ref: "#/$defs/limit"}
      store: {description: "true, false or never", enum: [true, false, never]}
      show_frames: {type: boolean}
      credit: {type: string}
      shards: {$ref: "#/$defs/count"}
      max_descriptors_per_video: {$ref: "#/$defs/limit"}
    if: {required: [format], properties: {format: {enum: [csv, folders, boris, elan, deepethogram, mixed]}}}
    then: {required: [path]}

  experiment:
    type: [object, "null"]
    additionalProperties: false
    properties:
      from: {type: string}
      datasets: {$ref: "#/$defs/some"}
      grid:
        type: object
        minProperties: 1
        propertyNames: {description: a setting of the method, type: string, not: {enum: [grid, datasets]}}
        additionalProperties: {description: a list of different values, type: array, minItems: 1, uniqueItems: true}
      channels:
        type: array
        minItems: 1
        uniqueItems: true
        items:
          $ref: "#/$defs/experiment"
          type: object
          properties: {features: {type: string}}
          propertyNames:
            description: given for the whole experiment, not for one channel
            not: {enum: [from, datasets, grid, channels, vocabulary, norm, fusion, score_mean, classifier, calibrate, C, rerank, iterations, splits]}
          if: {required: [network]}
          then:
            properties:
              network: {type: [string, array]}
              features: {description: "network, or be left out beside `network`", const: network}
            propertyNames:
              description: "left out: a network takes only feature_options and descriptors"
              enum: [network, features, feature_options, descriptors]
      vectors: {type: [string, "null"]}
      network:
        description: a network's name or folder, or a list of different ones
        type: [string, array, "null"]
        items: {type: string, minLength: 1}
        uniqueItems: true
        minItems: 1
      mirror: {enum: [true, false, auto]}
      position: {enum: [false, auto]}
      classifier: {enum: [svm, ridge]}
      calibrate: {type: boolean}
      features: {$ref: "#/$defs/one_or_some"}
      feature_options: {type: object}
      descriptors: {$ref: "#/$defs/one_or_some"}
      descriptor_options: {type: object}
      training_volumes: {$ref: "#/$defs/count"}
      learned_on: {type: string}
      xyt: {type: boolean}
      mifs: {type: boolean}
      max_descriptors_per_video: {$ref: "#/$defs/limit"}
      vocabulary: {$ref: "#/$defs/vocabulary"}
      pca: {description: "true, false or the number of dimensions to keep", type: [boolean, integer], minimum: 1}
      whiten: {type: boolean}
      encoder: {$ref: "#/$defs/one_or_some"}
      encoder_options: {type: object}
      words: {$ref: "#/$defs/count"}
      codebook_samples: {$ref: "#/$defs/limit"}
      pooling: {enum: [sum, max]}
      power: {description: "true, false or an exponent above 0 and at most 1", type: [boolean, number], exclusiveMinimum: 0, maximum: 1}
      intra: {type: boolean}
      norm: {enum: [l1, l2]}
      fusion: {enum: [descriptor, representation, score]}
      rerank: {enum: [none, mir, rank-fusion, z-score]}
      iterations: {type: integer, minimum: 0}
      splits: {enum: [all, first]}
      score_mean: {enum: [geometric, arithmetic]}
      C: {$ref: "#/$defs/C"}

  target:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/some"}
      max_descriptors_per_video: {$ref: "#/$defs/limit"}
      codebook_samples: {$ref: "#/$defs/limit"}
      vocabulary: {$ref: "#/$defs/vocabulary"}
      C: {$ref: "#/$defs/C"}
      words: {$ref: "#/$defs/count"}
      super_words: {$ref: "#/$defs/count"}
      super_grid: {$ref: "#/$defs/counts"}
      stip_grid: {$ref: "#/$defs/counts"}
      idt_grid: {$ref: "#/$defs/counts"}
      videos: {$ref: "#/$defs/count"}
      seeds: {$ref: "#/properties/seeds"}
      half_precision: {type: boolean}
      share_passes: {type: boolean}
      training_volumes: {$ref: "#/$defs/count"}
      width: {$ref: "#/$defs/count"}
      size: {$ref: "#/$defs/count"}
      steps: {$ref: "#/$defs/count"}
      sizes: {$ref: "#/$defs/counts"}
      strides: {$ref: "#/$defs/pairs"}
      fields: {$ref: "#/$defs/pairs"}
