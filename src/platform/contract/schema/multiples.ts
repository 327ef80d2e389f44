/**
 * `multipleOf`, decided on the decimal digits that JSON carries. Dividing in binary would refuse some whole cents.
 * A step that is not a positive number is malformed, and allows anything.
 */
export function isMultipleOf(value: number, step: number): boolean {
  if (!(step > 0)) return true;
  if (!Number.isFinite(value) || !Number.isFinite(step)) return false;
  const [digits, power] = decimalOf(value);
  const [stepDigits, stepPower] = decimalOf(step);
  const scale = 10n ** BigInt(Math.abs(power - stepPower));
  return (power > stepPower ? (digits * scale) % stepDigits : digits % (stepDigits * scale)) === 0n;
}

/** 12.5 is 125 and -1. */
function decimalOf(value: number): [digits: bigint, power: number] {
  const [mantissa = '', power] = value.toExponential().split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  return [BigInt(whole + fraction), Number(power) - fraction.length];
}
