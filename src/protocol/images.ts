/** All that is ever shown of the image provider. The key, and anything made from it, is not part of it. */
export interface ImageSettings {
  hasKey: boolean;
  address: string;
  model: string;
}
