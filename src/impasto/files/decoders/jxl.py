"""JPEG XL (ISO/IEC 18181)."""

from typing import Any

import imagecodecs
from numpy.typing import NDArray

from impasto.errors import InputError
from impasto.files import icc, vips
from impasto.files.containers import boxes
from impasto.files.decode import Decoded, check_held_size, clipping
from impasto.files.decoders import jpeg
from impasto.files.decoders.jxl_header import (
    ALPHA,
    BLACK,
    CODESTREAM,
    Header,
    read_header,
    with_float_samples,
)
from impasto.files.snapshot import Snapshot

MAX_PACKED_BYTES = 2**24  # Of compressed metadata, once unpacked.


def _packed_profile(content: bytes) -> bytes:
    """An ICC profile is coded as the pixels are, and imagecodecs does not hand it over."""
    try:
        import pillow_jxl
    except ImportError:
        raise InputError(
            "JPEG XL with an ICC profile needs an extra; in Impasto's folder, run: pip install '.[jxl]'"
        ) from None
    _, _, _, profile, _ = pillow_jxl.Decoder()(content)
    return bytes(profile)


def _from_linear(samples: NDArray[Any], header: Header) -> NDArray[Any]:
    """To sRGB's grey, or to ProPhoto RGB, which holds the colours that lie outside sRGB too."""
    if header.is_grey:
        samples[..., 0] = icc.linear_to_srgb(samples[..., 0].clip(0, 1))
    else:
        for row in samples:
            row[:, :3] = icc.linear_srgb_to_prophoto(row[:, :3])
    return samples


def _image(samples: NDArray[Any], header: Header) -> vips.Image:
    if header.is_grey and len(header.extras) > 1:  # imagecodecs then puts the channels first.
        samples = samples.transpose(1, 2, 0)
    colours = 1 if header.is_grey else 3
    alphas = [(colours + number, extra[1]) for number, extra in enumerate(header.extras) if extra[0] == ALPHA]
    channels = [*range(colours), *(number for number, _ in alphas[:1])]
    samples = samples.reshape(*samples.shape[:2], -1)[..., channels]
    samples = _from_linear(samples, header) if header.is_linear else samples
    image = vips.to_whole_numbers(vips.from_array(vips.fill_range(samples, header.bits)))
    return image.unpremultiply().rint().cast(image.format) if alphas and alphas[0][1] else image


def decode(file: Snapshot, limit: int) -> Decoded:
    content = file.read()
    found = [(b"jxlc", memoryview(content))] if content.startswith(CODESTREAM) else list(boxes(content))
    # The codestream is whole, or in parts that each start with their number.
    stream = b"".join(body[4 * (kind == b"jxlp") :] for kind, body in found if kind in (b"jxlc", b"jxlp"))
    header, others = read_header(stream), dict(found)
    check_held_size(header.size, limit)
    if b"jbrd" in others:  # It was made from a JPEG, which it can give back whole.
        return jpeg.decode(
            file.with_content(bytes(imagecodecs.jpegxl_decode_jpeg(content, numthreads=1))), limit
        )
    if any(kind == BLACK for kind, _ in header.extras):
        raise InputError("JPEG XL in CMYK cannot be read; export it as TIFF")
    for kind, body in found:
        if kind == b"brob" and (inner := bytes(body[:4])) in (b"Exif", b"xml "):
            others[inner] = memoryview(imagecodecs.brotli_decode(bytes(body[4:]), out=MAX_PACKED_BYTES))
    tags = bytes(others.get(b"Exif", b""))
    fields: vips.Fields = {vips.XMP: bytes(others.get(b"xml ", b""))}
    fields |= {vips.EXIF: tags[4 + int.from_bytes(tags[:4]) :], "orientation": 1}
    notices: tuple[str, ...] = ("used the first of its frames",) if header.is_animated else ()
    if header.is_linear:  # In 8 or 16 bits, it would have steps and lack the wider colours.
        samples = imagecodecs.jpegxl_decode(with_float_samples(stream, header), index=0)
        fields[vips.PROFILE] = None if header.is_grey else icc.prophoto_profile()
        notices += (f"converted to {'sRGB grey' if header.is_grey else 'ProPhoto RGB'} in 16 bits",)
    else:
        samples = imagecodecs.jpegxl_decode(content, index=0)
        fields[vips.PROFILE] = _packed_profile(content) if header.has_packed_profile else header.profile
        notices += clipping(samples)
    return Decoded(vips.with_fields(_image(samples, header), fields), notices=notices)
