"""Published networks that training and evaluation share. They need PyTorch."""
