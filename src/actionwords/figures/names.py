"""What things are called in print."""

METRICS = {
    "accuracy": "mean class accuracy",
    "map": "mAP",
    "bout_f1": "F1 of bouts",
    "frame_f1": "F1 of frames",
    "frame_accuracy": "frame accuracy",
}
PAPERS = {"peng": "Peng et al. 2014", "lan": "Lan et al. 2015"}
CLAIMANTS = {**PAPERS, "control": "Our controls, which neither paper claims"}
#: What the papers call things, where that is not our name in capitals.
TITLES = {"idt": "iDT", "mbhx": "MBHx", "mbhy": "MBHy"}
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
    """A feature's, descriptor's or benchmark's name."""
    return (TITLES | BENCHMARKS).get(name, name.upper())


def exhibit(target: str) -> str:
    """The table or figure that a paper's target follows."""
    return target.split("_")[1].replace("fig", "Figure ").replace("table", "Table ")
