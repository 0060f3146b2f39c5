"""Turns one recorded run of PyTorch code into machine code, through the LLVM that Numba brings.

    recording -> rules -> statements -> schedule -> loops, products -> machine -> program

At the sizes that suit a CPU, most of an update's time goes on calling kernels and not inside them. Here
every shape is known, so loops and matrix products are made to measure and call nothing.
"""
