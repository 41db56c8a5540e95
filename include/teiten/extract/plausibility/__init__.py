"""Whether a field's values still look right. Health and the guard on replays both ask."""
