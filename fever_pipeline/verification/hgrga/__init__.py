"""HGRGA (Lin and Fu, FEVER workshop 2022). Equation numbers are the paper's."""
