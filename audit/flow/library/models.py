"""Estimators and networks from libraries: making, fitting and asking them."""

import re
from dataclasses import replace

from audit.flow import access, names, roles, rows
from audit.flow.library.call import Call
from audit.flow.objects import Function, Instance, Made, Method
from audit.flow.values import NOTHING, REAL, ROLES, Value, blend, gather

_LIBRARIES = {"sklearn", "xgboost", "lightgbm", "catboost", "statsmodels", "keras", "tensorflow"}
_LIBRARIES |= {"torch", "torch_geometric", "torchvision", "timm", "transformers", "dgl", "prophet"}
_NOT_MODELS = re.compile(
    r"preprocessing|feature_|impute|decomposition|model_selection|pipeline|compose|optim|transforms"
    r"|utils|\.data|manifold|cluster|calibration|multiclass|multioutput"
)
_PREDICTS = re.compile(r"predict\w*|decision_function|forecast|generate|kneighbors")
_SOLVES = {"lstsq", "solve", "polyfit", "nnls", "curve_fit"}


def handle(call: Call) -> Value | None:
    name, machine = call.name, call.machine
    if _is_pretrained(call):
        machine.record("download", text=call.argument(0).text or name)
    if call.receiver:
        return _method(call, call.receiver)
    is_given = name == "lstsq" and not call.site.authored and call.argument(1).has("input")
    if name in _SOLVES and (call.argument(1).has("label") or is_given):
        return _fit(call, Value({("model", "LinearRegression"): call.site}))
    if name in _SOLVES:
        # Weights have no rows, so none of theirs were left out.
        return blend(call.everything).without("filtered", "sieved")
    if name == "minimize" and isinstance(call.subject.ref, Function):
        extra = call.argument(2, "args").items or ()
        loss = machine.call(call.subject, machine.opaque(), *extra)
        labels = (
            loss.only("label", "error", "score").recast("error", "label").recast("score", "label")
        )
        if not labels.flat and len(extra) > 1 and len(extra[1].details("column")) == 1:
            labels = extra[1].recast("input", "label")
        machine.record("fit", NOTHING, labels)
        return gather([labels.only("label").recast("label", "taught"), machine.opaque()])
    if name == "train":
        bundle = call.argument(1, "dtrain", "train_set")
        call.arguments = [roles.features(bundle), bundle.fields.get("label", NOTHING)]
        return _fit(call, Value({("model", call.module): call.site}))
    if name in ("DataFrame", "Series", "Tensor", "FloatTensor", "LongTensor", "Parameter"):
        return None
    if name[:1].isupper() or name in ("make_pipeline", "clone") or "models" in call.module:
        return _make(call)
    return None


def _is_pretrained(call: Call) -> bool:
    if call.name in ("from_pretrained", "SentenceTransformer", "load_state_dict_from_url"):
        return "Tokenizer" not in call.module and "Config" not in call.module
    weights = call.keyword("weights")
    named = "models" in call.module and (weights.text or isinstance(weights.ref, str))
    return bool(named) or call.keyword("pretrained").const is True


def _make(call: Call) -> Value:
    if call.name == "Subset":
        picked = call.argument(1, "indices")
        if call.subject.details("input") == {"test"}:
            return roles.fewer_rows(call.subject, picked, call.site)
        return rows.take(call.machine, call.subject, picked)
    if "train_dataset" in call.keywords:
        _train_later(call)
    if call.name == "ConcatDataset":
        return access.chained(call.machine, call.subject.items or [call.subject.element or NOTHING])
    labels = [v for v in call.everything if v.has("label") and not v.has("input", "prediction")]
    others = [v for v in call.everything if v not in labels and v.ref is None and not v.items]
    parts = gather(call.everything).only("model", "best")
    made = gather([*others, parts, call.machine.opaque()]).without("table", "listed")
    if call.module.partition(".")[0] in _LIBRARIES and not _NOT_MODELS.search(call.module):
        made = made.marked("model", call.site, call.name)
        made = made.marked("member", call.site, str(call.machine.spent))
    fields = {key: value for key, value in call.keywords.items() if value.has(*ROLES)}
    if labels and not any(map(names.is_label, fields)):
        fields["label"] = gather(labels)
    return replace(made, fields=fields, ref=Made(call.name))


def _train_later(call: Call) -> None:
    """A trainer is handed whole data sets, labels and all."""
    data = Value(call.keyword("train_dataset").flat)
    call.machine.record("fit", data.without("label"), data.recast("input", "label"))
    if "load_best_model_at_end" in call.machine.scope.source.code:
        watched = call.keyword("eval_dataset").only("input", "label")
        call.machine.record("select", watched.recast("input", "score").recast("label", "score"))


def _method(call: Call, model: Value) -> Value | None:
    name, machine = call.name, call.machine
    if name in ("fit", "partial_fit", "fit_transform", "fit_predict", "fit_resample"):
        return _fit_method(call, model)
    if (
        name == "transform"
        and not isinstance(call.argument(0).ref, Function)
        and isinstance(model.ref, Made)
        and model.ref.name not in ("window", "groups")
    ):
        return gather([roles.features(call.argument(0)), model.only("label", "future")])
    if name == "backward":
        labels = model.only("error", "score", "generated", "cut").recast("error", "label")
        machine.record(
            "fit", model.only("prediction", "generated"), labels.recast("score", "label")
        )
        return NOTHING
    if name == "step" and call.argument(0).details("score") == {"test"}:
        machine.record("select", call.argument(0))
    if name == "optimize" and isinstance(call.argument(0).ref, Function):
        machine.loops.append("trial")
        machine.record("select", machine.call(call.argument(0), machine.opaque()))
        machine.loops.pop()
    if name in ("score", "evaluate") and len(call.arguments) == 2:
        labels = call.arguments[1].recast("input", "label")
        predictions = _predict(call, model)
        machine.record("score", predictions, labels)
        return roles.compared(predictions, labels, "score", call.site)
    if _PREDICTS.fullmatch(name):
        return _predict(call, model)
    return _apply(call, model) if name == "__call__" else None


def _apply(call: Call, model: Value) -> Value:
    """An object that is called is a network if it looks like one, and else a function."""
    given = [*call.arguments, *call.keywords.values()]
    if call.machine.in_model:
        return gather([blend(given), model.only("model")])
    if len(given) > 1 and given[0].has("prediction") and given[1].has("label"):
        call.machine.record("score", given[0], given[1])
        return roles.compared(given[0], given[1], "score", call.site)
    is_network = model.has("model", "loaded") or isinstance(model.ref, Instance | Method)
    callee = getattr(call.node and call.node.func, "id", "")
    if is_network or names.words(callee) & {"model", "net", "network"}:
        return _predict(call, model)
    return gather([blend(given), call.machine.opaque()])


def _fit_method(call: Call, model: Value) -> Value:
    inputs = roles.features(call.argument(0, "X", "x"))
    supervised = len(call.arguments) > 1 or "y" in call.keywords
    if call.name == "fit_resample":
        return Value(items=(inputs, call.argument(1, "y")))
    if supervised and call.name != "fit_transform":
        return call.change_receiver(_fit(call, model))
    if supervised:
        call.machine.record("fit", inputs, call.argument(1, "y"))
        inputs = inputs.plus(call.argument(1, "y").only("label").recast("label", "taught").marks)
    elif not inputs.has("label"):
        call.machine.record("prepare", inputs)
    return model if call.name in ("fit", "partial_fit") else inputs


def _fit(call: Call, model: Value) -> Value:
    inputs = roles.features(call.argument(0, "X", "x"))
    labels = call.argument(1, "y")
    is_mixed = call.name == "solve" and labels.has("label")
    labels = labels.without("input") if is_mixed else labels.recast("input", "label")
    call.machine.record("fit", inputs, labels)
    watched = call.keyword("eval_set", "validation_data", "valid_sets", "evals", "X_val")
    stops = any("early" in key or key == "callbacks" for key in call.keywords)
    if stops or "eval_set" in call.keywords:
        call.machine.record("select", watched.only("label").recast("label", "score"))
    taught = labels.only("label").recast("label", "taught")
    earlier = model if call.name == "partial_fit" else model.without("taught")
    return earlier.plus(gather([taught, inputs.only("column")]).marks)


def _predict(call: Call, model: Value) -> Value:
    inputs = roles.features(call.argument(0, "X", "x", "input_ids", "**"))
    if not call.machine.in_model:
        call.machine.record("predict", inputs)
    columns = gather(call.arguments[1:]).only("column")
    known = gather([model.only("model", "member", "taught", "best", *REAL), columns])
    return roles.predicted(known, inputs, call.site)
