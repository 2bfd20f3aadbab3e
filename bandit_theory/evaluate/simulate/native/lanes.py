"""Vectors with one lane per run. Arithmetic on them emits instructions instead of computing.

The functions have NumPy's names, so that one translation of a formula serves both.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from llvmlite import ir

WIDTH = 16
"""The lanes of a vector. Results depend on it, so it is the same on every processor."""

F64, F32 = (ir.VectorType(kind, WIDTH) for kind in (ir.DoubleType(), ir.FloatType()))
U64, U32, MASK = (ir.VectorType(ir.IntType(bits), WIDTH) for bits in (64, 32, 1))
SUFFIX = {F64: f"v{WIDTH}f64", F32: f"v{WIDTH}f32", U64: f"v{WIDTH}i64", U32: f"v{WIDTH}i32"}

Operand: TypeAlias = "Lanes | float"


def call(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    """Emit a call of an LLVM intrinsic."""
    function = builder.module.globals.get(name) or ir.Function(
        builder.module, ir.FunctionType(result, [each.type for each in arguments]), name
    )
    return builder.call(function, arguments)


def _arithmetic(
    real: str, integer: str, reflected: bool = False
) -> Callable[["Lanes", Operand], "Lanes"]:
    def operator(self: "Lanes", other: Operand) -> "Lanes":
        operands = (self.value, self.like(other).value)
        emit = getattr(self.builder, real if self.is_real else integer)
        return self.wrap(emit(*(operands[::-1] if reflected else operands)))

    return operator


def _comparison(symbol: str) -> Callable[["Lanes", Operand], "Lanes"]:
    def operator(self: "Lanes", other: Operand) -> "Lanes":
        emit = self.builder.fcmp_ordered if self.is_real else self.builder.icmp_signed
        return self.wrap(emit(symbol, self.value, self.like(other).value))

    return operator


@dataclass(frozen=True, eq=False)
class Lanes:
    """A vector of floats, of integers that wrap around, or of truth values."""

    builder: ir.IRBuilder
    value: ir.Value

    @property
    def kind(self) -> ir.VectorType:
        return self.value.type

    @property
    def is_real(self) -> bool:
        return self.kind in (F64, F32)

    def wrap(self, value: ir.Value) -> "Lanes":
        return Lanes(self.builder, value)

    def like(self, other: Operand) -> "Lanes":
        """Return a vector as it is, and a number in every lane of this vector's type."""
        return other if isinstance(other, Lanes) else full(self.builder, other, self.kind)

    def view(self, kind: ir.VectorType) -> "Lanes":
        """Return the same bits as another type."""
        return self.wrap(self.builder.bitcast(self.value, kind))

    def astype(self, kind: ir.VectorType) -> "Lanes":
        """Return the same numbers as another type. Integers count as signed."""
        if kind == self.kind:
            return self
        if self.kind == MASK:
            return where(self, full(self.builder, 1, kind), 0)
        if not self.is_real:
            convert = self.builder.sitofp if kind in (F64, F32) else self.builder.trunc
        elif kind in (F64, F32):
            convert = self.builder.fpext if kind == F64 else self.builder.fptrunc
        else:
            convert = self.builder.fptosi
        return self.wrap(convert(self.value, kind))

    def any(self) -> ir.Value:
        """Return whether a mask is true in some lane, as a condition to branch on."""
        bits = self.builder.bitcast(self.value, ir.IntType(WIDTH))
        return self.builder.icmp_unsigned("!=", bits, bits.type(0))

    def intrinsic(self, name: str, *others: Operand) -> "Lanes":
        arguments = (self.value, *(self.like(other).value for other in others))
        name = f"llvm.{name}.{SUFFIX[self.kind]}"
        return self.wrap(call(self.builder, name, self.kind, *arguments))

    __add__ = __radd__ = _arithmetic("fadd", "add")
    __mul__ = __rmul__ = _arithmetic("fmul", "mul")
    __sub__, __rsub__ = _arithmetic("fsub", "sub"), _arithmetic("fsub", "sub", reflected=True)
    __truediv__ = _arithmetic("fdiv", "sdiv")
    __rtruediv__ = _arithmetic("fdiv", "sdiv", reflected=True)
    __and__, __or__, __xor__ = (_arithmetic(name, name) for name in ("and_", "or_", "xor"))
    __lshift__, __rshift__ = (_arithmetic(name, name) for name in ("shl", "lshr"))
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    equals = _comparison("==")

    def __neg__(self) -> "Lanes":
        return self.wrap(self.builder.fneg(self.value))

    def __invert__(self) -> "Lanes":
        return self ^ -1

    def __abs__(self) -> "Lanes":
        return self.intrinsic("fabs")

    def __bool__(self) -> bool:
        raise TypeError("a vector has no value until the routine runs")


def full(builder: ir.IRBuilder, number: Any, kind: ir.VectorType = F64) -> Lanes:
    """Return a Python number, or a scalar of the routine, in every lane."""
    if not isinstance(number, ir.Value):
        element = float(number) if kind in (F64, F32) else int(number)
        return Lanes(builder, ir.Constant(kind, [element] * WIDTH))
    first = builder.insert_element(kind(ir.Undefined), number, ir.IntType(32)(0))
    return Lanes(builder, builder.shuffle_vector(first, kind(ir.Undefined), U32(None)))


def where(mask: Lanes, chosen: Operand, other: Operand) -> Lanes:
    vectors = [each for each in (chosen, other) if isinstance(each, Lanes)]
    model = vectors[0] if vectors else full(mask.builder, 0)
    values = model.like(chosen).value, model.like(other).value
    return mask.wrap(mask.builder.select(mask.value, *values))


def maximum(first: Lanes, second: Operand) -> Lanes:
    """Return the larger number, and the second where either is NaN, in one instruction."""
    return where(first > second, first, second)


def minimum(first: Lanes, second: Operand) -> Lanes:
    """Return the smaller number, and the second where either is NaN, in one instruction."""
    return where(first < second, first, second)


def multiply_add(first: Lanes, second: Operand, addend: Operand) -> Lanes:
    return first.intrinsic("fmuladd", second, addend)


def sqrt(x: Lanes) -> Lanes:
    return x.intrinsic("sqrt")


def floor(x: Lanes) -> Lanes:
    return x.intrinsic("floor")


def isnan(x: Lanes) -> Lanes:
    return x.wrap(x.builder.fcmp_unordered("uno", x.value, x.value))


# exp, log and the circular functions on vectors, to within a few units of the last place. The C
# library's versions take one lane at a time. These are truncated series after the usual range
# reductions, with no branch.


@dataclass(frozen=True)
class _Format:
    bits: ir.VectorType
    mantissa: int
    bias: int
    exp_terms: int
    log_terms: int
    sine_terms: int


_FORMATS = {F64: _Format(U64, 52, 1023, 13, 10, 10), F32: _Format(U32, 23, 127, 7, 4, 6)}
# The first part has few bits, so that its product with an exponent is exact.
_LN2_HIGH, _LN2_LOW = 355 / 512, -2.1219444005469058277e-4


def _polynomial(x: Lanes, coefficients: Sequence[float]) -> Lanes:
    """Evaluate by Estrin's scheme, whose chain of dependent steps is logarithmic in the degree."""
    terms = [x.like(each) for each in coefficients]
    while len(terms) > 1:
        pairs = [terms[start : start + 2] for start in range(0, len(terms), 2)]
        terms = [multiply_add(pair[1], x, pair[0]) if pair[1:] else pair[0] for pair in pairs]
        x = x * x
    return terms[0]


def exp_of_negative(x: Lanes) -> Lanes:
    """Return exp(x) for x <= 0. Results near or below the least normal number become 0."""
    form = _FORMATS[x.kind]
    x = maximum(x.like(-form.bias * math.log(2)), x)
    # Adding this rounds to an integer, and leaves the biased exponent in the low bits.
    shift = 1.5 * 2**form.mantissa + form.bias
    shifted = multiply_add(x, 1 / math.log(2), shift)
    halvings = shifted - shift
    rest = multiply_add(halvings, -_LN2_LOW, multiply_add(halvings, -_LN2_HIGH, x))
    series = _polynomial(rest, [1 / math.factorial(k) for k in range(form.exp_terms)])
    return series * (shifted.view(form.bits) << form.mantissa).view(x.kind)


def exp(x: Lanes) -> Lanes:
    # The same steps serve for positive x, up to the exponent that stands for infinity.
    return exp_of_negative(minimum(x.like((_FORMATS[x.kind].bias + 1) * math.log(2)), x))


def log_of_positive(x: Lanes) -> Lanes:
    """Return log(x) for a finite, normal x > 0."""
    form = _FORMATS[x.kind]
    one, low = x.like(1).view(form.bits), x.like(math.sqrt(0.5)).view(form.bits)
    # x = 2**exponent * fraction, with the fraction between sqrt(1/2) and sqrt(2).
    moved = x.view(form.bits) + (one - low)
    fraction = ((moved & (2**form.mantissa - 1)) + low).view(x.kind)
    large = x.like(2**form.mantissa).view(form.bits)
    exponent = ((moved >> form.mantissa) | large).view(x.kind) - (2**form.mantissa + form.bias)
    ratio = (fraction - 1) / (fraction + 1)
    series = _polynomial(ratio * ratio, [2 / (2 * k + 1) for k in range(form.log_terms)])
    return multiply_add(exponent, math.log(2), ratio * series)


def log(x: Lanes) -> Lanes:
    # The root is NaN for a negative x or NaN, and infinite for an infinite x, as the log is.
    edge = where(x.equals(0), -math.inf, sqrt(x))
    return where((x > 0) & (x < math.inf), log_of_positive(x), edge)


def power(base: Lanes, exponent: Lanes) -> Lanes:
    """Return base**exponent for base >= 0, and for a negative base with an integer exponent."""
    size = where(exponent.equals(0), 1, exp(exponent * log(abs(base))))
    parity = exponent - 2 * (exponent * 0.5).intrinsic("floor")
    sign = where(parity.equals(0), 1, where(parity.equals(1), -1, math.nan))
    return where(base < 0, sign * size, size)


def sine_and_cosine(half_turns: Lanes) -> tuple[Lanes, Lanes]:
    """Return sin(πx) and cos(πx) for x in [-1/2, 1/2]."""
    terms = range(_FORMATS[half_turns.kind].sine_terms + 1)
    series = [(-1) ** (k // 2) * math.pi**k / math.factorial(k) for k in range(2 * len(terms))]
    square = half_turns * half_turns
    return half_turns * _polynomial(square, series[1::2]), _polynomial(square, series[::2])
