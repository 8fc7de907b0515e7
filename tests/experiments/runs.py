from swarmsum.experiments.status import status


def essence(folder):
    """All of a finished run that faults and timing must leave alone."""
    found = status(folder)
    keys = "number", "state", "value", "params", "curve"
    trials = [[trial[key] for key in keys] for trial in found["trials"]]
    result = found["result"]
    test = result["scores"]["test"]["winner"]["rouge-mean"]
    return trials, result["finalists"], result["weights"], test, result["test_scorings"]
