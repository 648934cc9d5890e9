//! Ranked search over names, descriptions and bodies, in English and Chinese.
