"""How well `fit` predicts people whom it has not seen: python benchmarks/fit.py LOG [--cell CELL]"""

import argparse
import time

import cellwright

ONE_OPERATOR = {"kind": "assembly", "workers": [{"name": "operator", "type": "human"}]}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log")
    parser.add_argument("--cell", help="by default one operator, with the tasks of the log")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    began = time.perf_counter()
    result = cellwright.fit(arguments.cell or ONE_OPERATOR, arguments.log, seed=arguments.seed)
    print(f"{result}\n\nFitted in {time.perf_counter() - began:.1f} s")
    for check in result.held_out["checks"] if result.held_out else ():
        change = check["error_s"] / check["population_error_s"] - 1
        print(f"After {check['after']:>2} times: {change:+.1%} error against the population mean")
