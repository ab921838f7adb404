import math

Matrix = list[list[float]]


def times(matrix: Matrix, vector: list[float]) -> list[float]:
    return [sum(w * x for w, x in zip(row, vector, strict=True)) for row in matrix]


def loss_and_gradients(
    first: Matrix, second: Matrix, rows: Matrix, labels: list[int]
) -> tuple[float, Matrix, Matrix]:
    """The mean cross-entropy of softmax(second @ tanh(first @ row)), and its two gradients."""
    loss = 0.0
    first_gradient = [[0.0] * len(row) for row in first]
    second_gradient = [[0.0] * len(row) for row in second]
    for row, label in zip(rows, labels, strict=True):
        hidden = [math.tanh(value) for value in times(first, row)]
        logits = times(second, hidden)
        normaliser = math.log(sum(math.exp(logit) for logit in logits))
        loss += (normaliser - logits[label]) / len(rows)
        for k, logit in enumerate(logits):
            error = math.exp(logit - normaliser) - (k == label)
            for j, unit in enumerate(hidden):
                second_gradient[k][j] += error * unit
                for i, value in enumerate(row):
                    first_gradient[j][i] += error * second[k][j] * (1 - unit) * value
    return loss, first_gradient, second_gradient
