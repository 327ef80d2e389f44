export {
  itemsOf,
  listOf,
  memberOf,
  objectOf,
  requiredOf,
  sameJson,
  textOf,
  typeOfValue,
  typesOf,
  valuesOf,
} from './keywords.ts';
export { merge } from './merge.ts';
export { isMultipleOf } from './multiples.ts';
export { isImpossible, lookUpRef, resolve } from './resolve.ts';
export { isNull, variantsOf } from './variants.ts';
