"""Loading Hugging Face models by name or folder."""

from typing import Any

from swarmsum.errors import UserError


def from_hub(auto_class: str, name: str, **options: Any) -> Any:
    """`auto_class` is one of transformers', such as AutoTokenizer. No checkpoint's code is run."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        loader = getattr(transformers, auto_class)
        return loader.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise UserError(f"can't load {name!r}, as a folder or from the Hub: {reason}") from None
