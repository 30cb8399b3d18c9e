#!/usr/bin/env bash
# Retakes the pictures of the README, effects.md and kits.md. Needs ImageMagick and a graphics adapter.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --release
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# shot LEVEL ROUTE SECONDS NAME
shot() {
  target/release/inkfall run "$1" --script "tests/routes/$2.toml" --until "$3" --shot "$scratch/$4.png" >/dev/null
}

# pair EFFECT SECONDS EDIT: the gallery with the effect taken out by a sed script, and as it is.
pair() {
  sed -E "$3" levels/gallery.toml >"$scratch/without.toml"
  shot "$scratch/without.toml" gallery "$2" without
  shot gallery gallery "$2" with
  montage "$scratch"/{without,with}.png -geometry 640x360+2+0 -quality 85 "docs/images/effect-$1.jpg"
}

pair outline 0.05 's/^thickness = 1/thickness = 0/'
pair fade 8 's/^\[outline\]/[fade]\nopacity = 1\n[outline]/'
pair distortion 15.3 's/^strength = .*/strength = 0/'
pair dots 21.5 's/^\[\[dots\]\]/&\ntags = ["hidden"]/'
pair lens 24.3 's/^\[\[lens\]\]/&\ntags = ["hidden"]/'

# Each kit's showroom, without the signs that name its prefabs.
for kit in kits/*.toml; do
  sed '/^\[\[sign\]\]/,/^radius/d' "$kit" >"$scratch/kit.toml"
  target/release/inkfall run "$scratch/kit.toml" --shot "$scratch/kit.png" >/dev/null
  convert "$scratch/kit.png" -crop 1280x520+0+40 -resize 800x -quality 82 "docs/images/kit-$(basename "$kit" .toml).jpg"
done

shot cloisters cloisters 0.05 title
convert "$scratch/title.png" -quality 90 docs/images/cloisters.jpg

shot aqueducts aqueducts 0.05 still-1
shot planes planes 0.05 still-2
shot lenses lenses 52.07 still-3
shot tower tower 0.05 still-4
montage "$scratch"/still-?.png -tile 2x -geometry 640x360+2+2 -quality 88 docs/images/levels.jpg

for frame in $(seq 100 159); do
  shot gallery gallery "$(awk "BEGIN { print 14 + ($frame - 100) * 0.08 }")" "frame-$frame"
done
convert -delay 8 "$scratch"/frame-*.png -resize 480x270 +dither -colors 96 -layers optimize docs/images/play.gif
