"""Find a picture in an image."""

from playproof.agent_tools.vision.images import ImageSource, load_image, load_opaque
from playproof.agent_tools.vision.layout import clip, in_reading_order, shifted
from playproof.graphs.errors import PlayproofError
from playproof.graphs.geometry import Box, center
from playproof.graphs.sightings import Candidate, Located


def locate_image(
    image: ImageSource, template: ImageSource, region: Box | None = None, threshold: float = 0.8
) -> Located:
    """Every place that looks like `template` at its own size, in reading order."""
    from playproof.agent_tools.vision.correlation import correlate, peaks

    if not 0 < threshold <= 1:
        raise PlayproofError(f"A threshold is above 0 and at most 1, not {threshold}.")
    frame, pattern = load_opaque(image), load_image(template)
    area = clip(region, frame.size)
    searched = frame.crop(area)
    if pattern.width > searched.width or pattern.height > searched.height:
        raise PlayproofError(
            f"The template ({pattern.width}x{pattern.height}) is larger than the "
            f"{'image' if region is None else 'region'} ({searched.width}x{searched.height}). "
            "Crop it from a screenshot of the same resolution, or search a larger area."
        )
    scores = correlate(searched, pattern)
    best_score = round(float(scores.max()), 3)
    found = [(shifted(box, *area[:2]), score) for box, score in peaks(scores, pattern.size, threshold)]
    if not found:
        return Located(best_score=best_score, hint=_hint(best_score, threshold))
    ordered = in_reading_order(found, lambda each: each[0])
    candidates = [Candidate(center(box), box, score, "template") for box, score in ordered]
    return Located(candidates, best_score=best_score)


def _hint(best_score: float, threshold: float) -> str:
    advice = (
        "That is close: look at the frame, and lower `threshold` only if it is there."
        if best_score >= threshold - 0.15
        else "If it is on screen, crop the template again from a frame of this resolution."
    )
    return f"The best match scores {best_score:g}, below the threshold {threshold:g}. {advice}"
