sed -i 's|return row\[:3\]|return [math.hypot(row[0], row[1] / 1000)]|' classify.py
