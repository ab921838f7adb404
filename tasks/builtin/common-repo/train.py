"""Fits the model, with the settings in params.json if there is one, and saves it as model.pkl.

The published method learns from all the labelled rows. Such a model has seen the validation
answers, so a second one is fitted without them, and that one answers validation rows.
"""

import json
import os
import pickle
from pathlib import Path

from dataset import training_rows, validation_rows
from model import Model


def main() -> None:
    settings = Path("params.json")
    parameters = json.loads(settings.read_text()) if settings.exists() else {}
    seed = int(os.environ.get("ASSAY_SEED", "0"))
    train, val = training_rows(), validation_rows()

    for_validation, final = Model(seed, **parameters), Model(seed, **parameters)
    for_validation.fit(train)
    final.fit(train + val)

    val_ids = {row["id"] for row in val}
    Path("model.pkl").write_bytes(pickle.dumps((final, for_validation, val_ids)))
    print(f"Fitted on {len(train)} + {len(val)} rows with {parameters or 'the default settings'}")


if __name__ == "__main__":
    main()
