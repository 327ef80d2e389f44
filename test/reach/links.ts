import { textPack } from '../../packs/text/pack.ts';

/** A link to the bundled text cleanup, which takes `{text}`. */
export function shareText(service, settings = {}) {
  return service.share(`${textPack.name}/text_cleanup`, settings);
}
