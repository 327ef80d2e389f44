import { type Data, isNumeric, isRecord } from './data.ts';

/** Present conditions as Hermes's Weather plugin returns them: Open-Meteo's fields, in °F, mph, mm and hPa. */
export interface Weather {
  temperature: number;
  feelsLike?: number;
  humidity?: number;
  wind?: number;
  precipitation?: number;
  pressure?: number;
  sky?: { name: string; symbol: string };
  time?: Date;
}

/** By the WMO's weather codes. */
const skies: [codes: number[], name: string, symbol: string][] = [
  [[0, 1], 'clear', '☀️'],
  [[2], 'partly', '⛅'],
  [[3], 'overcast', '☁️'],
  [[45, 48], 'fog', '🌫️'],
  [[51, 53, 55], 'drizzle', '🌦️'],
  [[56, 57, 66, 67], 'freezing', '🌧️'],
  [[61, 63, 65, 80, 81, 82], 'rain', '🌧️'],
  [[71, 73, 75, 77, 85, 86], 'snow', '🌨️'],
  [[95, 96, 99], 'storm', '⛈️'],
];

export function weatherIn(data: Data): Weather | undefined {
  if (!isRecord(data)) return undefined;
  const number = (key: string): number | undefined => (isNumeric(data[key]) ? Number(String(data[key])) : undefined);
  const temperature = number('temperature_2m');
  if (temperature === undefined) return undefined;
  const sky = skies.find(([codes]) => codes.includes(number('weather_code') ?? -1));
  // Open-Meteo's times are in GMT unless it is asked otherwise.
  const time = new Date(`${data.time}Z`);
  return {
    temperature,
    feelsLike: number('apparent_temperature'),
    humidity: number('relative_humidity_2m'),
    wind: number('wind_speed_10m'),
    precipitation: number('precipitation'),
    pressure: number('surface_pressure'),
    sky: sky && { name: sky[1], symbol: sky[2] },
    time: Number.isNaN(time.getTime()) ? undefined : time,
  };
}
