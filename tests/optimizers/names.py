import pytest

GUIDED = ["pso", "whale", "ant-colony"]
CLASSIC = [f"{name}-classic" for name in GUIDED]
SWARMS = GUIDED + CLASSIC
LIBRARIES = [
    pytest.param(name, marks=pytest.mark.extras)
    for name in ("mealpy:PSO", "mealpy:WOA", "pyswarms:GlobalBestPSO")
]
LEARNERS = [*SWARMS, "tpe", "cmaes", *LIBRARIES, pytest.param("gp", marks=pytest.mark.extras)]
EVERY = [*LEARNERS, "random"]
