"""Reads a user's own videos from lists, folders and the files of annotation tools."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from actionwords.datasets.formats.annotations import read_annotations
from actionwords.datasets.manifest import Video
from actionwords.datasets.own import groups
from actionwords.datasets.own.columns import columns_called
from actionwords.datasets.own.events import Event, recordings
from actionwords.datasets.own.folders import read_folders
from actionwords.datasets.own.inputs import Input, inputs_of
from actionwords.datasets.own.listed import open_list, read_clips, read_events, recording_names
from actionwords.datasets.own.merging import (
    merge_rows,
    named_from_common_folder,
    refuse_double_coding,
)
from actionwords.datasets.own.names import as_seen, check_spelling
from actionwords.datasets.own.regions import refuse_shared_picture
from actionwords.datasets.own.splits import with_roles
from actionwords.datasets.own.unused_columns import subject_columns
from actionwords.datasets.source import ANNOTATIONS, Source
from actionwords.errors import AnnotationWarning, InputError, require


class OwnData:
    """A user's own data set, as read from tables, folders and annotation tools' files.

    The videos are listed but not decoded.

    Attributes:
        videos: sorted by id. Each region of a file is a video of its own.
        unreviewed: the recordings that a partial annotation lists, but of which no time is known
            yet. They are not among `videos`, since there is nothing to learn from or to score.
        playlists: for each video of an observation in BORIS that plays several files, the name of
            that observation, by the video's `place`. The videos are listed in the order of play.
        actors: the focal subject of each bout for which BORIS names one, by the bout's `where`.
        inputs: the files and folders that were read, with their formats.
        tables: the inputs that are plain tables, with the columns that were used.
        ungrouped: the videos whose subject is named by neither a column nor the setting
            `group_pattern`.
        notices: warnings about what was assumed or left out while annotation files were read.
    """

    def __init__(self, source: Source) -> None:
        self.source, self.inputs = source, inputs_of(source)
        self.tables = {
            path: open_list(path, source) for path, format in self.inputs if format == "csv"
        }
        self._check_named_columns()
        self._labels_seen: set[str] = set()
        #: The file and the name of the observation that each tool's video belongs to, by `place`.
        self._observations: dict[tuple[str, str], tuple[str, str]] = {}
        self.playlists: dict[tuple[str, str], str] = {}
        self.actors: dict[str, str] = {}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", AnnotationWarning)
            videos = self._read_inputs()
        self.notices = list(dict.fromkeys(str(warning.message) for warning in caught))
        self.unreviewed = [video for video in videos if video.partial and not video.bouts]
        videos = [video for video in videos if video.bouts or not video.partial]
        if source.crop and any(video.region for video in videos):
            raise InputError(
                "The table gives regions, and the setting `crop` (--crop) gives another rectangle. "
                "Each region is already a crop, so leave that setting out."
            )
        self._from_pattern: list[Video] = []
        self.ungrouped: list[Video] = []
        self.videos = self._with_groups(sorted(with_roles(videos), key=lambda video: video.id))
        check_spelling("labels", (label for video in videos for label in video.labels))
        check_spelling("groups", (video.group for video in self.videos if video.group))

    def check_groups(self) -> list[str]:
        """Refuse the data if a subject could be both trained and tested on.

        Returns:
            A list of remarks for the user about unused columns that might name subjects.
        """
        if not self.videos:
            raise InputError(
                f"{self.source.path} lists recordings, but no time in them has been reviewed yet. "
                "Label some bouts first."
            )
        refuse_shared_picture(self.videos)
        columns = [
            column
            for table in self.tables.values()
            for column in subject_columns(table, recording_names(table))
        ]
        # A single recording needs no group: its scores are labelled as those of one subject.
        if len(self.videos) > 1:
            groups.require_groups(self.ungrouped, columns, self.source)
        groups.refuse_idle_pattern(self._from_pattern, self.source)
        return groups.check_subject_columns(self.videos, columns, has_groups=not self.ungrouped)

    def _check_named_columns(self) -> None:
        """Raise an InputError if the settings name a column that none of the tables has."""
        headers = [table.header for table in self.tables.values()]
        for name in (*self.source.columns.values(), *self.source.ignore_columns):
            if not any(columns_called(header, name) for header in headers):
                require(name, (heading for header in headers for heading in header), "column")

    def _read_inputs(self) -> list[Video]:
        """Read all the data set's files and folders, and return one entry for each video."""
        source, rows = self.source, list[tuple[str, Video]]()
        for path, videos in self._videos_by_input():
            refuse_double_coding((video for _, video in rows), videos)
            rows += [(str(path), video) for video in videos]
        for name in source.ignore:
            require(as_seen(name), sorted(self._labels_seen), "class that could be ignored")
        if source.recordings:
            rows = self._without_listed_background(rows)
        videos = merge_rows(rows, one_label=not (source.recordings or source.multi_label))
        if not videos:
            raise InputError(
                f"{source.path} lists no videos, or only videos of classes that the setting "
                "`ignore` (--ignore) leaves out. Add videos, or name fewer classes in that setting."
            )
        if len(source.paths) > 1 or len({video.id for video in videos}) < len(videos):
            return named_from_common_folder(videos)
        return videos

    def _without_listed_background(self, rows: list[tuple[str, Video]]) -> list[tuple[str, Video]]:
        """Keep a table that only lists recordings from marking them as free of actions.

        A row without times normally means that its whole recording is background, in which no
        action happens. If another file annotates that recording, the row is changed to give only
        its group (subject or scene) and its train/test split. Otherwise, time that nobody has
        watched would become examples of background.
        """
        listings = {str(path) for path, table in self.tables.items() if not table.has_events}
        annotated = {video.path for file, video in rows if file not in listings}
        # When rows are merged, a recording stays partial only if all of its rows are partial.
        return [
            (file, replace(video, bouts=[], partial=True))
            if file in listings and video.path in annotated
            else (file, video)
            for file, video in rows
        ]

    def _videos_by_input(self) -> Iterator[tuple[Path, list[Video]]]:
        """Yield (path, videos) for each of the data set's tables and folders.

        All files of one annotation tool, such as BORIS, are read together. They give a single pair,
        with the first of their paths.
        """
        source = self.source
        annotations = [given for given in self.inputs if given.format in ANNOTATIONS]
        for given in self.inputs:
            if not source.recordings:
                yield given.path, merge_rows(self._clips(given), one_label=not source.multi_label)
            elif given not in annotations:
                yield given.path, self._recordings(self._table_events(given))
        for format in dict.fromkeys(given.format for given in annotations):
            inputs = [given for given in annotations if given.format == format]
            events = map(self._without_observation, read_annotations(inputs, source))
            videos = self._recordings(events)
            if format == "boris":
                names = {video.place: self._observations[video.place][1] for video in videos}
                sizes = Counter(names.values())
                self.playlists = {place: name for place, name in names.items() if sizes[name] > 1}
            yield inputs[0].path, videos

    def _clips(self, given: Input) -> Iterator[tuple[str, Video]]:
        """Yield each clip of a table or folder with its location for error messages.

        Clips of ignored classes are left out.
        """
        source = self.source
        if given.format == "csv":
            rows = read_clips(self.tables[given.path], source.multi_label)
        else:
            clips = read_folders(given.path, bool(source.precomputed))
            rows = ((str(given.path), clip) for clip in clips)
        for where, clip in rows:
            labels = list(filter(None, map(self._kept_label, clip.labels)))
            if labels or source.multi_label:
                yield where, replace(clip, labels=labels)

    def _table_events(self, given: Input) -> Iterator[Event]:
        """Read a table of events, or a table that only lists recordings and their subjects."""
        table = self.tables.get(given.path)
        if table and (table.has_events or not table.filled_cells(table.columns["label"])):
            return read_events(table)
        raise InputError(
            f"{given.path} holds clips, which have no start and end times, but events in long "
            "recordings are needed here. One data set cannot hold both, so give either only clips "
            "or only files of events."
        )

    def _recordings(self, events: Iterable[Event]) -> list[Video]:
        """Gather annotated events into one Video for each recording.

        The time of a class in the setting `ignore` becomes background, in which no action happens.
        """
        kept = (event._replace(label=self._kept_label(event.label)) for event in events)
        return recordings(kept, self.source)

    def _kept_label(self, label: str) -> str:
        """Return a label with its spaces and invisible characters normalised.

        The result is "" if the setting `ignore` lists the label.
        """
        label = as_seen(label)
        self._labels_seen.update([label] if label else [])
        return "" if label in map(as_seen, self.source.ignore) else label

    def _without_observation(self, event: Event) -> Event:
        """Move the name of an event's coding session from its video to `self._observations`.

        The readers of annotation files put that name in the video's `group`, and the event is
        returned with `group` cleared. A group should hold all videos of one subject, who may appear
        in several sessions. So `_with_groups` uses the session's name only if nothing else names
        the subject.
        """
        if event.actor:
            self.actors[event.where] = as_seen(event.actor)
        if name := event.video.group:
            where, before = self._observations.setdefault(event.video.place, (event.where, name))
            if before != name:
                raise InputError(
                    f"{event.where}: {event.video.id} is annotated in '{name}', and also in "
                    f"'{before}' ({where}). Each recording can come from only one coding session "
                    "or ELAN file, so leave one of the two out of the data set."
                )
        return event._replace(video=replace(event.video, group=None))

    def _with_groups(self, videos: list[Video]) -> list[Video]:
        """Give each video a group (its subject or scene), whose videos are held out together.

        The group comes from the table's group column, or else from the setting `group_pattern`, or
        else from the video's coding session in an annotation tool.
        """
        pattern = self.source.group_pattern
        if pattern and videos and all(video.group for video in videos):
            raise InputError(
                "The videos' groups (subjects or scenes) are given twice: by the table's group "
                "column, and by --groups (`group_pattern`). To use the column, leave out --groups. "
                "To use the pattern, give --ignore-column with that column's heading "
                "(`ignore_columns`)."
            )
        # Either all videos have a group or none has.
        needs_group = bool(self._observations) or any(video.group for video in videos)
        grouped = []
        for video in videos:
            _, observation = self._observations.get(video.place, ("", None))
            if video.group:
                grouped.append(replace(video, subject=video.group))
            elif pattern:
                group = as_seen(groups.group_by_pattern(pattern, video, observation))
                grouped.append(replace(video, group=group, subject=group))
                self._from_pattern.append(grouped[-1])
            else:
                group = as_seen(observation or video.id)
                grouped.append(replace(video, group=group if needs_group else None))
                self.ungrouped.append(grouped[-1])
        return grouped
