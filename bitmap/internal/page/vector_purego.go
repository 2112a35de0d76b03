//go:build !amd64 || purego

package page

import "github.com/sysalgo/sysalgo/bitmap/internal/sorted"

// Each caller of the assembly tests hasAVX2, and goes on in plain Go without it.
var hasAVX2 = false

const noAssembly = "bitmap: this build has no assembly"

func combineAVX2(*words, *words, *words, sorted.Op) int { panic(noAssembly) }
func uniteWordsAVX2(*words, []*words) int               { panic(noAssembly) }
func andCountAVX2(*words, *words) int                   { panic(noAssembly) }
func countBitRunsAVX2(*words, int) int                  { panic(noAssembly) }
func listBitsAVX2(*uint16, int, []uint64, uint16) int   { panic(noAssembly) }
func listRunsAVX2(*uint16, int, []uint16, uint16) int   { panic(noAssembly) }
func scanRunsAVX2([]uint16) (int, bool)                 { panic(noAssembly) }
func addFirstsAVX2(*uint16, []uint16, int)              { panic(noAssembly) }
func overlapAVX2([]uint16, []uint16) int                { panic(noAssembly) }
func scanAVX2([]uint16) (int, bool)                     { panic(noAssembly) }
func intersectAVX2(*uint16, []uint16, []uint16) int     { panic(noAssembly) }
func uniteAVX2(*uint16, []uint16, []uint16) int         { panic(noAssembly) }
func insertAVX2(*uint16, int, uint16) bool              { panic(noAssembly) }
func hasNearAVX2(*uint16, int, uint16) (bool, bool)     { panic(noAssembly) }
func hasSSE2(*uint16, int, uint16) bool                 { panic(noAssembly) }
