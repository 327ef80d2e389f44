import { render } from 'preact';
import '../ui/base.css';
import { loadPreferredLanguage } from '../ui/i18n.ts';
import { LanguagePicker } from '../ui/language-picker.tsx';

loadPreferredLanguage().then(() => render(<LanguagePicker />, document.body));
