"""Cases: operators, the solver, input values, the evaluator and case files."""
