"""Translating internal names into those that tables and figures print, such as `idt` into "iDT".

The names are those of metrics, papers, descriptors, benchmarks, and the papers' tables and figures.
"""

METRICS = {
    "accuracy": "mean class accuracy",
    "map": "mAP",
    "bout_f1": "F1 of bouts",
    "frame_f1": "F1 of frames",
    "frame_accuracy": "frame accuracy",
}
#: Shorter names of the metrics, for axis labels and narrow columns.
SHORT_METRICS = {**METRICS, "accuracy": "accuracy"}
#: The headings of the metrics that the table of classes shows. A class's accuracy is its recall.
CLASS_METRICS = {
    "map": "average precision",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    **{
        f"{unit}_{metric.lower()}": f"{metric} of {unit}s"
        for unit in ("bout", "frame")
        for metric in ("precision", "recall", "F1")
    },
    "false_alarms_per_hour": "false alarms an hour",
    "false_alarm_videos": "reported where absent",
}
PAPERS = {"peng": "Peng et al. 2014", "lan": "Lan et al. 2015"}
AUTHORS = {"peng": "Peng", "lan": "Lan"}
#: The headings under which the claims are grouped, by who makes the claim.
CLAIMANTS = {**PAPERS, "control": "Our controls, which neither paper claims"}
#: The papers' spellings of features and encoders, where they are not our name in capitals.
TITLES = {"idt": "iDT", "mbhx": "MBHx", "mbhy": "MBHy", "shape": "Traj"}
TITLES |= {name.lower(): name for name in ("SA-k", "SVC-k", "SVC-all", "VLAD-k", "VLAD-all")}
BENCHMARKS = {
    "hmdb51": "HMDB51",
    "hollywood2": "Hollywood2",
    "jhmdb": "J-HMDB",
    "kth": "KTH",
    "ucf50": "UCF50",
    "ucf101": "UCF101",
    "ut-interaction": "UT-Interaction",
}


def title(name: str) -> str:
    """Return the printed name of a feature, descriptor or benchmark, such as "iDT" for `idt`."""
    return (TITLES | BENCHMARKS).get(name, name.upper())


def exhibit(target: str) -> str:
    """Turn an output's name into the paper's name for it, such as "Figure 6" for `peng_fig6`."""
    return target.split("_")[1].replace("fig", "Figure ").replace("table", "Table ")


def paper_exhibit(target: str) -> str:
    """Name a table or figure with its paper, such as "Lan's Table 1" for `lan_table1`."""
    return f"{AUTHORS[target.split('_')[0]]}'s {exhibit(target)}"


def paper_of(target: str) -> str:
    """Name the paper that a table or figure comes from, or return "" if it is from neither."""
    return PAPERS.get(target.split("_")[0], "")
