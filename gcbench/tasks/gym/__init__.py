"""Any Gymnasium goal environment, with or without a dataset."""
