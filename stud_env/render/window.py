"""The window of the "human" render mode."""

import pygame

from stud_env.native.records import Array


class Window:
    """Shows frames at a pace that a person can follow. Once closed by hand, it stays closed."""

    def __init__(self, frames_a_second: int) -> None:
        self._frames_a_second, self._clock = frames_a_second, pygame.time.Clock()
        self._dismissed = False

    def show(self, frame: Array) -> None:
        if self._dismissed:
            return
        picture = pygame.surfarray.make_surface(frame.swapaxes(0, 1))
        pygame.display.init()
        screen = pygame.display.get_surface() or pygame.display.set_mode(picture.get_size())
        pygame.display.set_caption("Seven Card Stud")
        screen.blit(picture, (0, 0))
        pygame.display.flip()
        self._clock.tick(self._frames_a_second)
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()

    def close(self) -> None:
        self._dismissed = True
        pygame.display.quit()
