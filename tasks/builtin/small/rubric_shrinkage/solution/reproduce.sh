python simulate.py
