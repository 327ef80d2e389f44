const date = /^(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4})(?:,? (.+))?$/;
const clock = /^(\d+):([0-5]\d(?:\.\d+)?)(?::([0-5]\d(?:\.\d+)?))?$/;
const halfDay = /^(\d\d?)(?::(\d\d))?(?::(\d\d))?\s?([ap])\.?m\.?$/i;
const DAY_SECONDS = 86_400;

/** For each cell that is a time or a date with its year last, a number that sorts it. ISO dates sort as text. */
export function momentsOf(texts: string[], locale: string): (number | undefined)[] {
  const dates = texts.map((text) => date.exec(text));
  if (!dates.some(Boolean)) {
    // Beside 1:02:03, the 59:00 is minutes and seconds.
    const hasSeconds = texts.some((text) => clock.exec(text)?.[3]);
    return texts.map((text) => secondsIn(text, hasSeconds));
  }
  const isDayFirst =
    dates.some((found) => Number(found?.[1]) > 12) ||
    (!dates.some((found) => Number(found?.[3]) > 12) &&
      (dates.some((found) => found?.[2] === '.') || putsDayFirst(locale)));
  return dates.map((found) => {
    if (!found) return undefined;
    const [, first, , second, year, time = ''] = found;
    const [day, month] = isDayFirst ? [first, second] : [second, first];
    const days = (Number(year) * 100 + Number(month)) * 100 + Number(day);
    return days * DAY_SECONDS + (secondsIn(time, false) ?? 0);
  });
}

function secondsIn(text: string, mayLackHours: boolean): number | undefined {
  const [isTime, first, second = 0, third, half] = halfDay.exec(text) ?? clock.exec(text) ?? [];
  if (!isTime) return undefined;
  if (mayLackHours && !half && !third) return Number(first) * 60 + Number(second);
  const hours = half ? (Number(first) % 12) + (/p/i.test(half) ? 12 : 0) : Number(first);
  return (hours * 60 + Number(second)) * 60 + Number(third ?? 0);
}

function putsDayFirst(locale: string): boolean {
  const order = new Intl.DateTimeFormat(locale).formatToParts(0).map(({ type }) => type);
  return order.indexOf('day') < order.indexOf('month');
}
