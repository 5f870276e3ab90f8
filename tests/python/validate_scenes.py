"""Checks a list of scenes against a schema, and prints a JSON list with an error or null for each."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

if __name__ == "__main__":
    schema, scenes = (json.loads(Path(name).read_text(encoding="utf-8")) for name in sys.argv[1:])
    Draft202012Validator.check_schema(schema)
    errors = [best_match(Draft202012Validator(schema).iter_errors(scene)) for scene in scenes]
    print(json.dumps([error and f"{error.json_path}: {error.message}" for error in errors]))
