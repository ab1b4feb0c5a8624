"""What the systems must agree on."""


def answers_of(run):
    """Of a run on one device, which must have passed: each case's verdict and answer."""
    assert run.code == 0
    cases = run.cases("opencl:0")
    return {name: (case["verdict"], case["answer"]) for name, case in cases.items()}


def real_inputs(data):
    """Options of `run`, for the folder of real inputs."""
    tours = [("--tsplib", file, "--cities", 10) for file in sorted((data / "tsplib").iterdir())]
    assert tours
    return [
        (*options, "--repetitions", 1)
        for options in [
            ("--data", data / "days"),
            ("--data", data / "days", "--list", data / "variables.lst"),
            ("--tsplib", data / "tsplib" / "burma14.tsp"),
            *tours,
        ]
    ]
