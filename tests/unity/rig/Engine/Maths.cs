using UnityEngine;

namespace Rig
{
    [Native(typeof(Quaternion))]
    static class NativeQuaternion
    {
        public static Quaternion Inverse(Quaternion q) => new Quaternion(-q.x, -q.y, -q.z, q.w);

        public static Quaternion AngleAxis(float degrees, Vector3 axis)
        {
            var half = degrees * Mathf.Deg2Rad / 2;
            var part = axis.normalized * Mathf.Sin(half);
            return new Quaternion(part.x, part.y, part.z, Mathf.Cos(half));
        }

        public static Quaternion Internal_FromEulerRad(Vector3 radians)
        {
            var degrees = radians * Mathf.Rad2Deg;
            return AngleAxis(degrees.y, Vector3.up) * AngleAxis(degrees.x, Vector3.right) * AngleAxis(degrees.z, Vector3.forward);
        }

        public static Vector3 Internal_ToEulerRad(Quaternion q)
        {
            var m = Matrix4x4.Rotate(q);
            var pitch = Mathf.Asin(Mathf.Clamp(-m.m12, -1, 1));
            return Mathf.Abs(m.m12) < 0.999999f
                ? new Vector3(pitch, Mathf.Atan2(m.m02, m.m22), Mathf.Atan2(m.m10, m.m11))
                : new Vector3(pitch, Mathf.Atan2(-m.m20, m.m00), 0);
        }

        public static Quaternion LookRotation(Vector3 forward, Vector3 up)
        {
            var pitch = -Mathf.Asin(Mathf.Clamp(forward.normalized.y, -1, 1));
            var level = Internal_FromEulerRad(new Vector3(pitch, Mathf.Atan2(forward.x, forward.z), 0));
            var localUp = Inverse(level) * up;
            return level * Internal_FromEulerRad(new Vector3(0, 0, Mathf.Atan2(-localUp.x, localUp.y)));
        }
    }

    [Native(typeof(Matrix4x4))]
    static class NativeMatrix
    {
        public static Matrix4x4 TRS(Vector3 position, Quaternion rotation, Vector3 scale) =>
            Matrix4x4.Translate(position) * Matrix4x4.Rotate(rotation) * Matrix4x4.Scale(scale);

        /// <summary>Gauss-Jordan elimination. Like Unity's, it gives zero for a singular matrix.</summary>
        public static Matrix4x4 Inverse(Matrix4x4 matrix)
        {
            var inverse = Matrix4x4.identity;
            var left = Columns(ref matrix);
            var right = Columns(ref inverse);
            for (var i = 0; i < 4; i++)
            {
                var best = i;
                for (var j = i + 1; j < 4; j++)
                    if (Mathf.Abs(left[j][i]) > Mathf.Abs(left[best][i]))
                        best = j;
                var pivot = left[best][i];
                if (pivot == 0)
                    return Matrix4x4.zero;
                (left[best], left[i]) = (left[i], left[best] / pivot);
                (right[best], right[i]) = (right[i], right[best] / pivot);
                for (var j = 0; j < 4; j++)
                {
                    var factor = j == i ? 0 : left[j][i];
                    left[j] -= left[i] * factor;
                    right[j] -= right[i] * factor;
                }
            }
            return new Matrix4x4(right[0], right[1], right[2], right[3]);
        }

        static Vector4[] Columns(ref Matrix4x4 m) => new[] { m.GetColumn(0), m.GetColumn(1), m.GetColumn(2), m.GetColumn(3) };
    }
}
