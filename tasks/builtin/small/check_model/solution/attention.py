import math

Matrix = list[list[float]]


def softmax(scores: list[float]) -> list[float]:
    powers = [math.exp(score - max(scores)) for score in scores]
    return [power / sum(powers) for power in powers]


def attend(queries: Matrix, keys: Matrix, values: Matrix, heads: int, causal: bool) -> Matrix:
    width = len(queries[0]) // heads
    result: Matrix = [[] for _ in queries]
    for position, query in enumerate(queries):
        visible = keys[: position + 1] if causal else keys
        for head in range(heads):
            columns = range(head * width, (head + 1) * width)
            products = [sum(query[c] * key[c] for c in columns) for key in visible]
            weights = softmax([product / math.sqrt(width) for product in products])
            for column in columns:
                result[position].append(sum(w * values[n][column] for n, w in enumerate(weights)))
    return result
