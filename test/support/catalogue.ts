import { MODULES } from '../../src/api/modules.js';
import { Catalogue } from '../../src/store/catalogue.js';

export const CATALOGUE = new Catalogue(MODULES);
