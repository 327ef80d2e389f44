/** All that is ever shown of the image provider. The key, and anything made from it, is not part of it. */
export interface ImageSettings {
  hasKey: boolean;
  /** Whether the Hermes profile's key is used instead. Absent while that is off and no Hermes runs. */
  hermesKey?: boolean;
  address: string;
  model: string;
}
