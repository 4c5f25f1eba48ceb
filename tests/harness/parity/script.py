"""A verbs program as text. tests/guest/player reads it, and says what each action does."""

from dataclasses import dataclass, field


@dataclass
class Step:
    actor: str  # "b1" is thread 1 of process b
    action: str
    arguments: dict[str, int | str]
    joins_stage: bool = False  # it runs at the same time as the step before

    def given(self) -> dict[str, int | str]:
        """The player takes an argument that is left out for 0."""
        return {key: value for key, value in self.arguments.items() if value}

    def __str__(self) -> str:
        arguments = [f"{key}={value:{'d' if isinstance(value, int) else ''}}"
                     for key, value in self.given().items()]
        return " ".join(["&"] * self.joins_stage + [self.actor, self.action, *arguments])


@dataclass
class Script:
    seed: int
    steps: list[Step] = field(default_factory=list)

    @property
    def title(self) -> str:
        return f"seed {self.seed}"

    def __str__(self) -> str:
        return "\n".join([self.title, *map(str, self.steps), "", ""])

    def numbered(self) -> str:
        return "\n".join(f"{number:4} {step}" for number, step in enumerate(self.steps, 1))

    def vocabulary(self) -> set[str]:
        """The actions, arguments and words that it uses, spelt as the player lists them."""
        given = [each for step in self.steps for each in step.given().items()]
        return {
            *(step.action for step in self.steps),
            *(f"{key}=" for key, _ in given),
            *(f"={value}" for _, value in given if isinstance(value, str)),
        }
