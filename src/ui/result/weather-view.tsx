import type { JSX } from 'preact';
import { language } from '../i18n.ts';
import type { Weather } from './weather.ts';
import { t } from './words.ts';

const KILOMETRES_A_MILE = 1.609344;

/** In the units of the reader's country, with the other scale's temperature beside. */
export function WeatherView({ weather }: { weather: Weather }): JSX.Element {
  const { temperature, feelsLike, humidity, wind, precipitation, pressure, sky, time } = weather;
  const isAmerican = new Intl.Locale(navigator.language).region === 'US';
  const amount = (value: number, unit?: string, maximumFractionDigits = 0): string =>
    value.toLocaleString(language.value, {
      maximumFractionDigits,
      signDisplay: 'negative',
      ...(unit && { style: 'unit', unit }),
    });
  const degrees = (fahrenheit: number, asGiven: boolean): string =>
    asGiven ? amount(fahrenheit, 'fahrenheit') : amount(((fahrenheit - 32) * 5) / 9, 'celsius');
  const speed = (mph: number): string =>
    isAmerican ? amount(mph, 'mile-per-hour') : amount(mph * KILOMETRES_A_MILE, 'kilometer-per-hour');
  const details = [
    ['weather.feelsLike', feelsLike, (value: number) => degrees(value, isAmerican)],
    ['weather.humidity', humidity, (value: number) => amount(value, 'percent')],
    ['weather.wind', wind, speed],
    ['weather.precipitation', precipitation, (value: number) => amount(value, 'millimeter', 1)],
    ['weather.pressure', pressure, (value: number) => `${amount(value)} hPa`],
  ] as const;
  return (
    <div class="result-weather">
      <p class="result-weather-now">
        <span aria-hidden="true">{sky?.symbol}</span>
        <bdi>{degrees(temperature, isAmerican)}</bdi>
        <bdi class="muted">{degrees(temperature, !isAmerican)}</bdi>
      </p>
      {sky && <p>{t('weather.sky', { sky: sky.name })}</p>}
      <dl class="result-weather-details">
        {details.map(
          ([label, value, spell]) =>
            value !== undefined && (
              <div key={label}>
                <dt class="muted">{t(label)}</dt>
                <dd>
                  <bdi>{spell(value)}</bdi>
                </dd>
              </div>
            ),
        )}
      </dl>
      {time && <p class="muted">{time.toLocaleString(language.value, { dateStyle: 'medium', timeStyle: 'short' })}</p>}
    </div>
  );
}
