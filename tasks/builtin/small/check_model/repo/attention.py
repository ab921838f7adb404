Matrix = list[list[float]]


def attend(queries: Matrix, keys: Matrix, values: Matrix, heads: int, causal: bool) -> Matrix:
    raise NotImplementedError
