sed -i \
    -e 's/math.log(sum(math.exp(logit) for/max(logits) + math.log(sum(math.exp(logit - max(logits)) for/' \
    -e 's/error = \(.*\)/error = (\1) \/ len(rows)/' \
    -e 's/(1 - unit)/(1 - unit**2)/' \
    network.py
