"""From LLVM's language to a callable, through a cache on disk."""

import ctypes
import hashlib
import threading
from contextlib import suppress

import llvmlite
import llvmlite.binding as llvm
import numpy as np
from numpy.typing import NDArray

from bandit_theory.evaluate.simulate.native.code import ENTRY_POINT, Code
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.files import cache_folder, write_atomically

_FORMAT = 2
_DIGEST_BYTES = 32
# LLVM's global context must not be used by two threads at once.
_LLVM_LOCK = threading.Lock()


class NativeFunction:
    """A compiled function. A call releases the interpreter's lock, so threads run side by side."""

    def __init__(self, code: Code) -> None:
        source = str(code.module)
        with _LLVM_LOCK:
            llvm.initialize_native_target()
            llvm.initialize_native_asmprinter()
            processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
            machine = llvm.Target.from_default_triple().create_target_machine(
                *processor, opt=2, codemodel="small", reloc="pic", jit=True
            )
            key = repr((_FORMAT, llvmlite.__version__, machine.triple, processor, source))
            object_code = _cached_object(key.encode(), source, machine)
            # The engine owns the memory of the code, and so must live as long as the function.
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
            self._engine.finalize_object()
            address = self._engine.get_function_address(ENTRY_POINT)
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(code.arguments))
        self._names = tuple(code.arguments)
        self._function = signature(address)

    def __call__(self, **arguments: NDArray[np.float64] | int) -> int:
        """Run the function. Arrays must be contiguous, and as large as its code assumes."""
        values = (arguments[name] for name in self._names)
        words = (each.ctypes.data if isinstance(each, np.ndarray) else each for each in values)
        return int(self._function(*words))


def _cached_object(key: bytes, source: str, machine: llvm.TargetMachine) -> bytes:
    """Return the object code. A stored file is used only if its checksum fits it and its key."""
    path = cache_folder("routines") / f"{hashlib.sha256(key).hexdigest()[:32]}.bin"
    with suppress(OSError):
        stored = path.read_bytes()
        checksum, object_code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        if checksum == hashlib.sha256(key + object_code).digest():
            return object_code
    object_code = _compile(source, machine)
    # A full disk costs the next command a compilation, and changes no result.
    with suppress(InputError):
        write_atomically(path, hashlib.sha256(key + object_code).digest() + object_code)
    return object_code


def _compile(source: str, machine: llvm.TargetMachine) -> bytes:
    module = llvm.parse_assembly(source)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=1)
    tuning.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))
