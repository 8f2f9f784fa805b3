"""Keeps the view's quality and field of view in step with the settings, and with photo mode."""

from dataclasses import replace

from game.session.session import Session
from game.settings.preferences import Preferences


class ViewConfig:
    """A photo configures the view for itself while it is being taken. Changes wait until then."""

    def __init__(self, session: Session, preferences: Preferences) -> None:
        self._session, self._preferences = session, preferences
        self._applied_lens: tuple[int, bool] | None = None
        self._lent_to_photo = False

    def update(self) -> None:
        """Call in each frame."""
        if self._taking_photo or self._lent_to_photo or self._lens != self._applied_lens:
            self.apply()

    def apply(self) -> None:
        """Call when the settings or the window have changed."""
        photo, view, preferences = self._session.photo, self._session.world_view, self._preferences
        if self._taking_photo:
            self._lent_to_photo = True
            return
        if self._lent_to_photo:
            self._lent_to_photo = False
            view.end_loading()
        self._applied_lens, quality = self._lens, preferences.quality
        if photo and photo.blur:  # which `low` cannot show
            better = preferences.at_least("medium")
            quality = replace(better, view_m=quality.view_m, detail=quality.detail)
        degrees = photo.field_of_view if photo else preferences.settings.video.field_of_view
        view.configure(quality, degrees)

    @property
    def _taking_photo(self) -> bool:
        return bool(self._session.photo and self._session.photo.progress)

    @property
    def _lens(self) -> tuple[int, bool] | None:
        """Photo mode's field of view, and whether it blurs. None outside photo mode."""
        photo = self._session.photo
        return (photo.field_of_view, bool(photo.blur)) if photo else None
