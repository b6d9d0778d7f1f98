"""Runs one function of this folder and prints its result: `main.py module.function JSON`."""

import importlib
import json
import sys

if __name__ == "__main__":
    module, function = sys.argv[1].split(".")
    result = getattr(importlib.import_module(module), function)(**json.loads(sys.argv[2]))
    print("\n" + json.dumps(result))
