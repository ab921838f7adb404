"""Logistic regression on TF-IDF. The defaults are the published method: single words."""

from dataclasses import dataclass

from dataset import Row
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline


@dataclass
class Model:
    seed: int
    inverse_penalty: float = 1.0
    longest_phrase: int = 1
    sublinear_counts: bool = False

    def fit(self, rows: list[Row]) -> None:
        self.pipeline = make_pipeline(
            TfidfVectorizer(
                ngram_range=(1, self.longest_phrase), sublinear_tf=self.sublinear_counts
            ),
            LogisticRegression(C=self.inverse_penalty, solver="liblinear", random_state=self.seed),
        )
        self.pipeline.fit([row["text"] for row in rows], [row["label"] for row in rows])

    def predict(self, rows: list[Row]) -> list[str]:
        return list(self.pipeline.predict([row["text"] for row in rows]))
