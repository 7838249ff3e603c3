"""Running benchmark suites: workloads, races against other solvers, and the gate."""
