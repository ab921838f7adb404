"""What the operations of the usual libraries do to a column, by their names."""

import re

PREDICTS = re.compile(r"predict\w*|decision_function|forward|model|net")
SHAPE = {"shape", "size", "index", "dtype", "device", "ndim", "columns", "len", "print", "range"}
SHAPE |= {"zeros_like", "ones_like", "full_like", "empty_like", "isna", "notna", "isnan", "count"}
SHAPE |= {"cumcount", "ngroup"}
EACH = {"log", "log1p", "log10", "log2", "sqrt", "exp", "abs", "round", "clip", "sign", "tanh"}
EACH |= {"array", "asarray", "Series", "tensor", "from_numpy", "one_hot", "get_dummies", "float"}
EACH |= {"astype", "copy", "clone", "to_numpy", "reshape", "ravel", "fillna", "map", "rank", "cut"}
EACH |= {"qcut", "digitize", "maximum", "minimum", "cumsum", "unsqueeze", "nan_to_num", "dropna"}
EACH |= {"to_datetime", "replace", "isin", "eq", "ne", "gt", "lt", "div", "mul", "add", "sub"}
EACH |= {"bfill", "ffill", "interpolate", "reset_index", "long", "to", "int", "irfft", "ifft"}
JOINS = {"hstack", "column_stack", "concatenate", "concat", "cat", "stack", "vstack", "append"}
JOINS |= {"DataFrame", "assign", "extend", "insert", "join", "merge", "update"}
POOLS = re.compile(r"corr\w*|cov|f_classif|f_regression|f_oneway|chi2|mutual_info\w*|crosstab|dot")
SUMS_UP = re.compile(
    r"(nan)?(mean|median|sum|std|var|max|min|mode)|n?unique|value_counts|bincount|any|all|describe"
    r"|set|sorted|sort\w*|arg\w+|\w*nonzero|permutation|shuffle|Counter|item|norm|last|first"
)
COLUMNS = re.compile(r"^[A-Z_]{3,}$|col|feat|input")
MASKS = {"where", "mask", "masked_fill", "select", "drop", "pop", "query", "head", "sample"}
