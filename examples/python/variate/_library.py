"""Loads libvariate, and declares the part of it that this package calls."""
import ctypes
import os
import sys
from ctypes import c_char_p, c_double, c_int, c_int32, c_size_t, c_uint64, c_void_p
from typing import Any

# The library passes three arguments, which a callee may ignore; see _calls.watch_signals().
Progress = ctypes.CFUNCTYPE(c_int)


class Sized(ctypes.Structure):
    _fields_: Any = [("size", c_uint64)]

    def __init__(self, **fields: Any) -> None:
        super().__init__(ctypes.sizeof(self), **fields)


class ContextOptions(Sized):
    _fields_ = [("memory_limit", c_uint64), ("allocate", c_void_p), ("release", c_void_p),
                ("progress", c_void_p), ("user", c_void_p), ("threads", c_int32),
                ("portable", c_int32)]


class Variable(Sized):
    _fields_ = [("name", c_char_p), ("label", c_char_p), ("value_labels", c_size_t),
                ("missing_codes", c_size_t), ("type", c_int32), ("level", c_int32),
                ("display", c_int32), ("decimals", c_int32)]


class Code(Sized):
    _fields_ = [("low", c_double), ("high", c_double), ("text", c_char_p), ("label", c_char_p)]


class Pacer(ctypes.Structure):
    _fields_ = [("interval", c_double), ("due", c_double), ("progress", Progress),
                ("user", c_void_p)]


class Buffer(ctypes.Structure):
    _fields_ = [("bytes", c_void_p), ("capacity", c_size_t), ("length", c_size_t)]


TYPES = {"p": c_void_p, "s": c_char_p, "n": c_size_t, "i": c_int, "d": c_double, "v": None}

# The result, then the arguments, in the letters of TYPES.
SIGNATURES = {
    "vr_version": "s",
    "vr_context_new": "pp",
    "vr_context_free": "vp",
    "vr_context_error": "sp",
    "vr_procedure_name": "sn",
    "vr_help": "ipspp",
    "vr_run": "ipspspp",
    "vr_run_file": "ipssspp",
    "vr_fit": "ipspspp",
    "vr_fit_file": "ipssspp",
    "vr_read_file": "ipspp",
    "vr_model_free": "vp",
    "vr_model_procedure": "sp",
    "vr_model_formula": "sp",
    "vr_model_option": "sps",
    "vr_model_report": "ippp",
    "vr_model_predict": "ipppp",
    "vr_model_cases": "ipppp",
    "vr_model_save": "ipps",
    "vr_model_save_bytes": "ipppnp",
    "vr_model_load": "ipsp",
    "vr_model_load_bytes": "ipsnp",
    "vr_dataset_new": "ipp",
    "vr_dataset_free": "vp",
    "vr_dataset_add_numbers_borrow": "ippspn",
    "vr_dataset_add_categories": "ippspnpn",
    "vr_dataset_add_text": "ippspn",
    "vr_dataset_set_type": "ippsi",
    "vr_dataset_set_level": "ippsi",
    "vr_dataset_label_number": "ippsds",
    "vr_dataset_from_arrow": "ipppp",
    "vr_dataset_from_arrow_stream": "ippp",
    "vr_dataset_rows": "np",
    "vr_dataset_name": "spn",
    "vr_dataset_numbers": "ppn",
    "vr_dataset_text": "spnn",
    "vr_dataset_is_missing": "ipnn",
    "vr_dataset_get_variable": "ippnp",
    "vr_dataset_get_value_label": "ippnnp",
    "vr_report_free": "vp",
    "vr_report_write": "ippipp",
    "vr_report_table_at": "ppn",
    "vr_report_note_code": "spn",
    "vr_report_note_text": "spn",
    "vr_report_group": "ppn",
    "vr_report_group_variable": "spn",
    "vr_report_group_value": "spn",
    "vr_report_chart": "ppn",
    "vr_table_name": "sp",
    "vr_table_title": "sp",
    "vr_table_rows": "np",
    "vr_table_row_label": "spn",
    "vr_table_row_address": "npnpn",
    "vr_table_find_row": "ippsp",
    "vr_table_column_name": "spn",
    "vr_table_text": "spnn",
    "vr_table_get_numbers": "ipnp",
    "vr_chart_name": "sp",
    "vr_chart_title": "sp",
    "vr_chart_write_svg": "ipppp",
    "vr_buffer_write": "ippn",
    "vr_pacer_progress": "ipsd",
}


def load() -> ctypes.CDLL:
    installed = "libvariate.0.dylib" if sys.platform == "darwin" else "libvariate.so.0"
    try:
        library = ctypes.CDLL(os.environ.get("VARIATE_LIBRARY") or installed)
        for name, letters in SIGNATURES.items():
            function = getattr(library, name)
            function.restype, *arguments = (TYPES[letter] for letter in letters)
            function.argtypes = arguments
    except (OSError, AttributeError) as error:
        raise ImportError(f"cannot load the Variate library ({error}); install it, or set "
                          "VARIATE_LIBRARY to its path") from None
    return library


lib = load()
