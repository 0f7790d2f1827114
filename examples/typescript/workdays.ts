// Documented functions, with no import:
//   toolspan call add_workdays '{"from":"2026-04-02","days":2}' --tools examples/typescript/workdays.ts

/** @format date */
type Day = Date;

const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'] as const;
const DAY_MS = 24 * 60 * 60 * 1000;

interface Calendar {
  /** Further days off. */
  holidays?: Day[];
  /**
   * The days off in every week.
   * @default ["sat", "sun"]
   * @maxItems 6
   */
  weekend?: (typeof WEEKDAYS)[number][];
}

/**
 * Finds the date that lies a number of working days after another, such as a deadline.
 * @doc-code-tool
 * @readOnly
 * @param from The day to count from. It is not counted itself.
 * @param days How many working days. Negative to go back.
 * @integer
 * @minimum -10000
 * @maximum 10000
 * @example {"from": "2026-04-02", "days": 2, "calendar": {"holidays": ["2026-04-03"]}}
 */
export function addWorkdays(from: Day, days: number, calendar: Calendar = {}) {
  let day = from;
  for (let left = Math.abs(days); left > 0; ) {
    day = new Date(day.getTime() + Math.sign(days) * DAY_MS);
    if (isWorkday(day, calendar)) left--;
  }
  return { date: day.toISOString().slice(0, 10), weekday: WEEKDAYS[day.getUTCDay()] };
}

/**
 * @doc-code-tool
 * @purpose Count the working days in a period
 * @parameters first: its first day, last: its last day, which counts too
 * @readOnly
 */
export function countWorkdays(first: Day, last: Day, calendar: Calendar = {}): number {
  let count = 0;
  for (let time = first.getTime(); time <= last.getTime(); time += DAY_MS) {
    if (isWorkday(new Date(time), calendar)) count++;
  }
  return count;
}

function isWorkday(day: Date, { holidays = [], weekend = ['sat', 'sun'] }: Calendar): boolean {
  const isHoliday = holidays.some((holiday) => holiday.getTime() === day.getTime());
  return !isHoliday && !weekend.some((name) => name === WEEKDAYS[day.getUTCDay()]);
}
