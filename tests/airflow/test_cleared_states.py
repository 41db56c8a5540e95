from sqlalchemy import create_engine, text
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from teiten.airflow.sqlite import write_cleared_states


class Base(DeclarativeBase):
    pass


class Task(Base):
    __tablename__ = "task"
    id: Mapped[int] = mapped_column(primary_key=True)
    state: Mapped[str | None]


def test_a_clear_takes_back_a_task_that_was_queued_after_it_was_read():
    write_cleared_states(Task)
    Base.metadata.create_all(engine := create_engine("sqlite://"))
    with Session(engine) as session:
        session.execute(text("INSERT INTO task VALUES (1, NULL)"))
        task = session.get(Task, 1)
        session.execute(text("UPDATE task SET state = 'queued'"))
        task.id, task.state = 2, None
        session.flush()
        assert session.execute(text("SELECT id, state FROM task")).all() == [(2, None)]
