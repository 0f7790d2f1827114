"""Plain functions as tools.

toolspan call --pytool examples/python/dates.py add_working_days '{"start": "2030-01-04", "days": 1}'
"""

from datetime import date, timedelta


def add_working_days(start: date, days: int, holidays: frozenset[date] = frozenset()) -> date:
    """Find the date that is some working days after another.

    Args:
        start: The day to count from.
        days: How many working days to add. A negative number counts back.
        holidays: Weekdays that are not worked.
    """
    day, left = start, abs(days)
    while left:
        day += timedelta(days=1 if days > 0 else -1)
        if day.weekday() < 5 and day not in holidays:
            left -= 1
    return day
