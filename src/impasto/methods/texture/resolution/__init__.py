"""The resolution that a picture truly has, if it has more pixels than detail."""
