package matrix

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
)

const maxSeedDigits = 1000

// parseSeed reads an integer of any size, written as JSON allows ("7.0", "1e3").
func parseSeed(seed json.Number) (*big.Int, error) {
	if len(seed) > maxSeedDigits {
		return nil, fmt.Errorf("seed has %d digits; the limit is %d", len(seed), maxSeedDigits)
	}
	if n, ok := new(big.Int).SetString(seed.String(), 10); ok {
		return n, nil
	}
	f, err := seed.Float64()
	if err != nil || f != math.Trunc(f) || math.IsInf(f, 0) {
		return nil, fmt.Errorf("seed must be an integer, not %s", seed)
	}
	n, _ := big.NewFloat(f).Int(nil)
	return n, nil
}

// seedKey splits a seed's magnitude into 32-bit words, lowest first.
func seedKey(seed *big.Int) []uint32 {
	key := make([]uint32, max(1, (seed.BitLen()+31)/32))
	bytes := seed.FillBytes(make([]byte, 4*len(key)))
	for i := range key {
		key[i] = binary.BigEndian.Uint32(bytes[len(bytes)-4*(i+1):])
	}
	return key
}

const (
	stateWords = 624
	twistShift = 397
)

// A generator is the Mersenne Twister MT19937, seeded and read as CPython's
// random.Random(seed).random() does, so a simulation can be repeated there.
type generator struct {
	state [stateWords]uint32
	draws [stateWords / 2]float64 // the current state, as doubles
	next  int
}

func newGenerator(key []uint32) *generator {
	g := &generator{next: stateWords / 2}
	s := &g.state
	s[0] = 19650218
	for i := 1; i < stateWords; i++ {
		s[i] = 1812433253*(s[i-1]^s[i-1]>>30) + uint32(i)
	}
	i := 1
	stir := func(multiplier, addend uint32) {
		s[i] = (s[i] ^ (s[i-1]^s[i-1]>>30)*multiplier) + addend
		if i++; i == stateWords {
			s[0], i = s[stateWords-1], 1
		}
	}
	for n := range max(stateWords, len(key)) {
		k := n % len(key)
		stir(1664525, key[k]+uint32(k))
	}
	for range stateWords - 1 {
		stir(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return g
}

func (g *generator) refill() {
	twist := func(this, following, far uint32) uint32 {
		y := this&(1<<31) | following&(1<<31-1)
		return far ^ y>>1 ^ -(y&1)&0x9908b0df
	}
	temper := func(y uint32) uint32 {
		y ^= y >> 11
		y ^= y << 7 & 0x9d2c5680
		y ^= y << 15 & 0xefc60000
		return y ^ y>>18
	}
	s := &g.state
	for i := range stateWords - twistShift {
		s[i] = twist(s[i], s[i+1], s[i+twistShift])
	}
	for i := stateWords - twistShift; i < stateWords-1; i++ {
		s[i] = twist(s[i], s[i+1], s[i+twistShift-stateWords])
	}
	s[stateWords-1] = twist(s[stateWords-1], s[0], s[twistShift-1])
	for i := range g.draws {
		g.draws[i] = float64(int64(temper(s[2*i])>>5)<<26|int64(temper(s[2*i+1])>>6)) / (1 << 53)
	}
	g.next = 0
}

// uniform draws from [0, 1).
func (g *generator) uniform() float64 {
	if g.next == len(g.draws) {
		g.refill()
	}
	g.next++
	return g.draws[g.next-1]
}

// normal draws by Box and Muller's method, keeping nothing for the next call.
func (g *generator) normal() float64 {
	p := 1 - g.uniform()
	q := g.uniform()
	return math.Sqrt(-2*math.Log(p)) * math.Cos(2*math.Pi*q)
}

// A gamma is a gamma distribution, drawn by Marsaglia and Tsang's method.
type gamma struct{ shape, d, c float64 }

func newGamma(shape float64) gamma {
	a := shape
	if a < 1 {
		a++
	}
	d := a - 1.0/3
	return gamma{shape, d, 1 / math.Sqrt(9*d)}
}

func (ga gamma) draw(g *generator) float64 {
	scale := 1.0
	if ga.shape < 1 {
		scale = math.Pow(1-g.uniform(), 1/ga.shape)
	}
	for {
		x := g.normal()
		t := 1 + float64(ga.c*x)
		if t <= 0 {
			continue
		}
		v, xx := float64(t*t*t), float64(x*x)
		u := 1 - g.uniform()
		if u < 1-float64(0.0331*float64(xx*xx)) || math.Log(u) < float64(xx/2)+float64(ga.d*(1-v+math.Log(v))) {
			return float64(ga.d*v) * scale
		}
	}
}
