import sys

if __name__ == "__main__":
    sys.exit("Training is not written yet.")
