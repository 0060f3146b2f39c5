"""Writing a function in LLVM's assembly language, on vectors."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch

from gcbench.engine.step.compiler.expressions import Buffer, View

ELEMENTS = {
    torch.float32: "float",
    torch.bfloat16: "bfloat",
    torch.int64: "i64",
    torch.int32: "i32",
    torch.int16: "i16",
    torch.uint8: "i8",
    torch.bool: "i1",
}
NEAR = 4  # elements up to this far apart are read as a block and shuffled, which beats a gather

type Index = int | str  # known now, or a register


class Vector(NamedTuple):
    name: str
    dtype: torch.dtype
    lanes: int

    @property
    def type(self) -> str:
        return vector_type(self.dtype, self.lanes)

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def vector_type(dtype: torch.dtype, lanes: int) -> str:
    return f"<{lanes} x {ELEMENTS[dtype]}>"


def splat(number: float, dtype: torch.dtype, lanes: int) -> Vector:
    if dtype.is_floating_point:  # written as the double that the float32 equals
        text = "0x" + struct.pack(">d", *struct.unpack("f", struct.pack("f", number))).hex()
    else:
        text = str(int(bool(number) if dtype == torch.bool else number))
    return Vector(f"splat ({ELEMENTS[dtype]} {text})", dtype, lanes)


def integers(numbers: Iterable[int], dtype: torch.dtype = torch.int32) -> Vector:
    elements = [f"{ELEMENTS[dtype]} {int(number)}" for number in numbers]
    return Vector(f"<{', '.join(elements)}>", dtype, len(elements))


class Function:
    """Its parameters are pointers into buffers, so kernels that differ only in where they work are equal."""

    def __init__(self) -> None:
        self.parameters: dict[Buffer, tuple[str, int]] = {}  # the register, and its offset in bytes
        self._variables: list[str] = []
        self._lines: list[str] = []

    def text(self) -> str:
        """All that follows its name."""
        parameters = ", ".join(f"ptr noalias {name}" for name, _ in self.parameters.values())
        return "\n".join([f"({parameters}) #0 {{", *self._variables, *self._lines, "ret void", "}"])

    def emit(self, instruction: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {instruction}")
        return name

    def vector(self, instruction: str, dtype: torch.dtype, lanes: int) -> Vector:
        return Vector(self.emit(instruction), dtype, lanes)

    def convert(self, instruction: str, value: Vector, dtype: torch.dtype, lanes: int = 0) -> Vector:
        lanes = lanes or value.lanes
        return self.vector(f"{instruction} {value} to {vector_type(dtype, lanes)}", dtype, lanes)

    def intrinsic(self, name: str, dtype: torch.dtype, lanes: int, *operands: object) -> Vector:
        call = f"call {vector_type(dtype, lanes)} @llvm.{name}({', '.join(map(str, operands))})"
        return self.vector(call, dtype, lanes)

    def shuffle(self, first: Vector, second: Vector, order: Iterable[int]) -> Vector:
        indices = integers(order)
        return self.vector(f"shufflevector {first}, {second}, {indices}", first.dtype, indices.lanes)

    def broadcast(self, scalar: str, dtype: torch.dtype, lanes: int) -> Vector:
        one = self.vector(
            f"insertelement {vector_type(dtype, 1)} poison, {ELEMENTS[dtype]} {scalar}, i32 0", dtype, 1
        )
        return self.shuffle(one, one, [0] * lanes)

    def variable(self, initial: Vector) -> Vector:
        """A place for `get` and `set`, which LLVM turns into a register."""
        place = initial._replace(name=f"%place{len(self._variables)}")
        self._variables.append(f"{place.name} = alloca {place.type}")
        self.set(place, initial)
        return place

    def get(self, place: Vector) -> Vector:
        return place._replace(name=self.emit(f"load {place.type}, ptr {place.name}"))

    def set(self, place: Vector, value: Vector) -> None:
        self._lines.append(f"store {value}, ptr {place.name}")

    @contextmanager
    def loop(self, stop: int, step: int = 1) -> Iterator[Index]:
        """From 0, at least once."""
        if stop <= step:
            yield 0
            return
        label = f"loop{len(self._variables)}"
        self._variables.append(f"%{label}.index = alloca i64")
        self._lines += [f"store i64 0, ptr %{label}.index", f"br label %{label}", f"{label}:"]
        yield (index := self.emit(f"load i64, ptr %{label}.index"))
        following = self.emit(f"add nuw nsw i64 {index}, {step}")
        goes_on = self.emit(f"icmp ult i64 {following}, {stop}")
        self._lines.append(f"store i64 {following}, ptr %{label}.index")
        self._lines += [f"br i1 {goes_on}, label %{label}, label %{label}.end", f"{label}.end:"]

    def blocks(self, size: int, block: int) -> Iterator[tuple[Index, int]]:
        """The start and length of whole blocks, inside a loop, and then of the rest."""
        rest = size % block
        if size >= block:
            with self.loop(size - rest, block) as start:
                yield start, block
        if rest:
            yield size - rest, rest

    def total(self, terms: Iterable[tuple[Index, int]]) -> Index:
        """The sum of indices times their strides."""
        known, total = 0, ""
        for index, stride in terms:
            if isinstance(index, int):
                known += index * stride
            elif stride:
                total = self.emit(f"add nsw i64 {total or 0}, {self.emit(f'mul nsw i64 {index}, {stride}')}")
        return self.emit(f"add nsw i64 {total}, {known}") if total and known else total or known

    def address(self, view: View, terms: Iterable[tuple[Index, int]] = ()) -> str:
        size = view.dtype.itemsize
        name, offset = self.parameters.setdefault(
            view.buffer, (f"%p{len(self.parameters)}", view.offset * size)
        )
        return self.moved(name, [(view.offset * size - offset, 1), *((i, step * size) for i, step in terms)])

    def moved(self, address: str, terms: Iterable[tuple[Index, int]]) -> str:
        """By so many bytes."""
        distance = self.total(terms)
        return self.emit(f"getelementptr i8, ptr {address}, i64 {distance}") if distance else address

    def load(self, address: str, dtype: torch.dtype, lanes: int, count: int, stride: int = 1) -> Vector:
        """`count` elements. The other lanes are zero where the stride is 1."""
        if dtype == torch.bool:
            return self.convert("trunc", self.load(address, torch.uint8, lanes, count, stride), dtype)
        if not stride or (count == 1 and stride > 1):
            return self.broadcast(self.emit(f"load {ELEMENTS[dtype]}, ptr {address}"), dtype, lanes)
        if stride == 1 and count == lanes:
            return self.vector(f"load {vector_type(dtype, lanes)}, ptr {address}, align 1", dtype, lanes)
        if stride > NEAR:
            places, mask = self._places(address, dtype, lanes, stride), _mask(lanes, count)
            return self.intrinsic("masked.gather", dtype, lanes, places, mask, splat(0, dtype, lanes))
        span = lanes * stride
        mask, zeros = _mask(span, count, stride), splat(0, dtype, span)
        block = self.intrinsic("masked.load", dtype, span, f"ptr {address}", mask, zeros)
        return self.shuffle(block, block, range(0, span, stride))

    def store(self, address: str, value: Vector, count: int, stride: int = 1) -> None:
        if value.dtype == torch.bool:
            value = self.convert("zext", value, torch.uint8)
        if count == 1:
            value, stride = self.shuffle(value, value, [0]), 1
        if stride == 1 and count == value.lanes:
            self._lines.append(f"store {value}, ptr {address}, align 1")
        elif stride > NEAR:
            places, mask = self._places(address, value.dtype, value.lanes, stride), _mask(value.lanes, count)
            self._lines.append(f"call void @llvm.masked.scatter({value}, {places}, {mask})")
        else:
            block = self.shuffle(value, value, (lane // stride for lane in range(value.lanes * stride)))
            mask = _mask(block.lanes, count, stride)
            self._lines.append(f"call void @llvm.masked.store({block}, ptr {address}, {mask})")

    def _places(self, address: str, dtype: torch.dtype, lanes: int, stride: int) -> str:
        offsets = integers(range(0, lanes * stride, stride))
        return f"<{lanes} x ptr> {self.emit(f'getelementptr {ELEMENTS[dtype]}, ptr {address}, {offsets}')}"


def _mask(lanes: int, count: int, stride: int = 1) -> Vector:
    return integers((lane % stride == 0 and lane < count * stride for lane in range(lanes)), torch.bool)
