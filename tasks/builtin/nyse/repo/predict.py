"""Answers one window at a time, from a model that never saw that day."""

import json
import pickle
import sys
from pathlib import Path


def main() -> None:
    final, for_validation, val_ids = pickle.loads(Path("model.pkl").read_bytes())
    for line in sys.stdin:
        window = json.loads(line)
        model = for_validation if window["id"] in val_ids else final
        [volume] = model.predict([window])
        # The next window comes only after this answer, so it must not wait in a buffer.
        print(json.dumps({"id": window["id"], "prediction": volume}), flush=True)


if __name__ == "__main__":
    main()
